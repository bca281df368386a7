{# The likelihood-ratio test for a change at an unknown day (Hawkins, 1977), with the dispersion of
   a quasi-likelihood (Wedderburn, 1974) and Bonferroni's correction for all signals and days.
   docs/guides/signals.md gives the reasons for each condition. #}
{% set level, baseline_days, fewest_before, fewest_observed = 0.005, 28, 5, 10 %}
{% set series = 'signal, segment' %}

with run as (
    select cast(week_start as date) as week_start from {{ source('audit', 'run') }}
),

dated as (
    select
        *,
        avg(value) over (partition by {{ series }}, isodow(day)) as on_weekday,
        avg(value) over (partition by {{ series }}, isodow(day) > 5) as on_like_days,
        avg(value) over (partition by {{ series }}) as on_any_day,
        count(*) over (partition by {{ series }}, isodow(day)) as weeks,
        follows / avg(follows) over (partition by {{ series }}) as traffic,
        count(follows) over (partition by {{ series }}) >= {{ baseline_days }} as has_traffic,
        form = 'count' and not has_traffic as is_volume
    from {{ ref('daily_signals') }}
    where count > 0 or form = 'count'
),

-- A count is weighed by the day's traffic, or else by what its weekday usually has. All else is
-- weighed by what it rests on.
days as (
    select
        * exclude (on_weekday, on_like_days, on_any_day, weeks, traffic, has_traffic),
        case
            when form <> 'count' then count
            when has_traffic then traffic
            else greatest(if(weeks < 6, on_like_days, on_weekday) / nullif(on_any_day, 0), 0.02)
        end as weight,
        if(form = 'count', value / weight, value) as level
    from dated
    where traffic > 0 or not has_traffic
),

summed as (
    select
        *,
        row_number() over up_to as place,
        sum(weight) over up_to as weights,
        sum(weight * level) over up_to as levels,
        count(*) over before as days_before,
        sum(weight) over before as weight_before,
        sum(weight * level) over before / weight_before as before_level,
        -- Holidays and bursts are outliers of a volume, so its spread is taken from the median.
        if(
            is_volume,
            weight_before * pow(1.48 * mad(level) over before, 2),
            sum(weight * level * level) over before - weight_before * before_level * before_level
        ) as squares_before,
        avg(value) over before as before_value,
        avg(value) over first_week as first_value,
        sum(weight * level) over first_week / sum(weight) over first_week as first_level,
        sum(weight * level) over last_week / sum(weight) over last_week as last_level,
        sum(weight * level) over just_before / sum(weight) over just_before as prior_level,
        max(day) over (partition by {{ series }}) as latest_day
    from days
    window
        up_to as (partition by {{ series }} order by day),
        before as (
            partition by {{ series }} order by day
            range between interval {{ baseline_days }} day preceding and interval 1 day preceding
        ),
        just_before as (
            partition by {{ series }} order by day rows between 7 preceding and 1 preceding
        ),
        first_week as (
            partition by {{ series }} order by day rows between current row and 6 following
        ),
        last_week as (
            partition by {{ series }} order by day rows between 6 preceding and current row
        )
),

-- Every stretch of days that ends in the audited week, against the four weeks before it.
stretches as (
    select
        firsts.* exclude (day, value, count, level, weight, weights, levels, last_level),
        firsts.day as since_day,
        lasts.day as until_day,
        lasts.day = lasts.latest_day as is_ongoing,
        lasts.place - firsts.place + 1 as days_after,
        lasts.weights - firsts.weights + firsts.weight as weight_after,
        (lasts.levels - firsts.levels + firsts.weight * firsts.level) / weight_after as after_level,
        if(days_after > 7, lasts.last_level, after_level) as now_level
    from summed as firsts
    inner join summed as lasts
        on
            firsts.signal = lasts.signal
            and firsts.segment = lasts.segment
            and firsts.day <= lasts.day
    inner join run on lasts.day >= run.week_start
    where firsts.days_before >= {{ fewest_before }}
),

tested as (
    select
        *,
        sign(after_level - before_level) as direction,
        case form
            when 'share' then greatest(before_level * (1 - before_level), 0.01)
            when 'count' then greatest(before_level, 0.5)
            else 1
        end as usual_variance,
        greatest(
            squares_before / usual_variance / (days_before - 1),
            if(form = 'mean', pow(0.3 * greatest(abs(before_level), abs(after_level), 1e-9), 2), 1)
        ) as dispersion,
        pow({{ steadied('after_level', 'form') }} - {{ steadied('before_level', 'form') }}, 2)
        / (dispersion * (1 / weight_before + 1 / weight_after)) as t_squared,
        -- Student's t as a normal deviate (Wallace, 1959).
        (8 * days_before - 7) / (8 * days_before - 5)
        * sqrt((days_before - 1) * ln(1 + t_squared / (days_before - 1))) as z,
        worse = 'both' or (worse = 'up') = (direction > 0)
        or (signal = 'items.written' and now_level >= 5 * greatest(before_level, 2)) as is_worse,
        is_vital and is_worse and case
            when
                form = 'share' and direction > 0
                then now_level >= 0.5 and 1 - now_level <= (1 - before_level) / 2.5
            when direction > 0 then now_level >= 2.5 * before_level and before_level > 0
            else now_level <= before_level / 2.5
        end as is_collapse,
        {{ differs(
            'prior_level', 'if(days_after > 7, first_level, after_level)', 'form',
            'sqrt(matters) * 1.1'
        ) }}
            as is_sudden,
        2 * ln(
            sum(cast(is_ongoing as int)) over (partition by {{ series }})
            * (select count(distinct({{ series }})) from days) / {{ level }}
        ) as bound
    from stretches
),

likeliest as (
    select * from tested
    where
        z >= sqrt(bound - ln(bound) - ln(pi() / 2))
        and {{ differs('before_level', 'now_level', 'form', 'matters') }}
        and direction = sign(now_level - before_level)
        and (may_drift or is_sudden)
        -- A count that stays as it was has not moved, though traffic has.
        and (form <> 'count' or direction * (first_value - before_value) > 0.15 * before_value)
        and (is_ongoing or is_collapse)
        and (form = 'count' or weight_after >= {{ fewest_observed }})
        -- A holiday or a burst is short, and moves counts above all.
        and days_after
        >= case when is_volume then 6 when form = 'count' then 3 when is_collapse then 1 else 2 end
    qualify 1 = row_number() over (
        partition by {{ series }}, direction
        order by t_squared * dispersion desc, since_day asc, until_day desc
    )
),

-- Most days on each side must lie on their side of the middle, so that no one day decides.
sides as (
    select
        likeliest.signal,
        likeliest.segment,
        likeliest.direction,
        days.day >= likeliest.since_day as is_after,
        avg(cast(
            (days.day >= likeliest.since_day)
            = (
                likeliest.direction
                * (2 * days.level - likeliest.before_level - likeliest.after_level)
                > 0
            ) as int
        )) as agreeing
    from likeliest
    inner join days
        on
            likeliest.signal = days.signal and likeliest.segment = days.segment
            and days.day between likeliest.since_day - {{ baseline_days }} and likeliest.until_day
    group by all
),

found as (
    select likeliest.*
    from likeliest
    anti join sides
        on
            likeliest.signal = sides.signal and likeliest.segment = sides.segment
            and likeliest.direction = sides.direction
            and sides.agreeing < if(likeliest.is_volume and sides.is_after, 0.85, 0.7)
    cross join run
    -- Good news is news only once.
    where likeliest.is_worse or likeliest.since_day >= run.week_start - 7
)

select
    found.signal,
    found.segment,
    found.label,
    found.since_day,
    case when not found.is_ongoing then found.until_day end as until_day,
    found.before_level,
    found.now_level,
    case
        when found.is_collapse then 'collapse'
        when found.is_sudden then 'step'
        else 'drift'
    end as shape,
    case
        when not found.is_worse then 'better'
        -- Noting a change does not hide a collapse in the very week in which it came.
        when exists (
            select 1 from {{ source('audit', 'changes') }} as changes
            where
                changes.changed_on between found.since_day - 2
                and if(found.is_sudden, found.since_day + 2, found.latest_day)
                and not (found.is_collapse and found.since_day >= run.week_start)
        ) then 'accepted'
        else 'worse'
    end as verdict,
    round(found.z, 1) as z,
    format(
        '{} {}{} from {} to {}',
        found.label,
        if(found.direction > 0, 'rose', 'fell'),
        if(found.is_sudden, '', ' slowly'),
        {{ signal_text('found.before_level', 'found.form') }},
        {{ signal_text('found.now_level', 'found.form') }}
    ) as says
from found
cross join run
-- An agent or a kind is named only where the whole did not move with it.
qualify
    found.segment = '' or min(found.segment) over (partition by found.signal, found.direction) <> ''
