{% set newton_steps = 25 %}
{% set most_kinds = 200 %}

with recursive kinds as (
    select
        row_number() over (order by kind) as kind_number,
        items,
        exposed,
        exposed_share,
        log10(items) as log_size
    from {{ ref('exposure_by_kind') }}
    where exposed is not null
),

-- Sample 0 has every kind, and sample n leaves the nth out, for the jackknife.
left_out as (
    select kind_number as sample_number from kinds
    union all
    select 0 as sample_number
),

kind_count as (
    select count(*) as total from kinds
),

samples as (
    select
        left_out.sample_number,
        kinds.*
    from kinds
    inner join left_out on kinds.kind_number <> left_out.sample_number
    cross join kind_count
    where kind_count.total between 3 and {{ most_kinds }}
),

-- A binomial logit of exposure on log size, by Newton's method.
fits as (
    select
        sample_number,
        0 as step,
        cast(0 as double) as intercept,
        cast(0 as double) as slope,
        cast(1 as double) as last_move
    from samples
    group by sample_number
    union all
    select
        sample_number,
        step + 1 as step,
        intercept + intercept_move / damping as intercept,
        slope + slope_move / damping as slope,
        abs(intercept_move) + abs(slope_move) as last_move
    from (
        select
            sample_number,
            step,
            intercept,
            slope,
            sum(residual) as g0,
            sum(residual * log_size) as g1,
            sum(weight) as h00,
            sum(weight * log_size) as h01,
            sum(weight * log_size * log_size) as h11,
            case when h00 * h11 - h01 * h01 > 1e-12 * h00 * h11 then h00 * h11 - h01 * h01 end
                as determinant,
            (h11 * g0 - h01 * g1) / determinant as intercept_move,
            (h00 * g1 - h01 * g0) / determinant as slope_move,
            greatest(1, abs(slope_move)) as damping
        from (
            select
                fits.*,
                samples.log_size,
                1 / (1 + exp(least(700, -(fits.intercept + fits.slope * samples.log_size))))
                    as fitted,
                samples.exposed - samples.items * fitted as residual,
                samples.items * fitted * (1 - fitted) as weight
            from fits
            inner join samples on fits.sample_number = samples.sample_number
            where fits.step < {{ newton_steps }} and fits.last_move > 1e-10
        )
        group by sample_number, step, intercept, slope
    )
),

-- With perfect separation there is no finite slope, and the fit never converges.
slopes as (
    select
        sample_number,
        max(slope) filter (where last_move <= 1e-10) as slope
    from fits
    group by sample_number
),

jackknife as (
    select
        case
            when count(slope) = count(*) then sqrt((count(*) - 1) * var_pop(slope order by slope))
        end as standard_error
    from slopes
    where sample_number > 0
),

correlation as (
    select
        count(*) as kinds,
        case
            when
                count(*) >= 3 and min(items) < max(items)
                and min(exposed_share) < max(exposed_share)
                then corr(log_size, exposed_share order by kind_number)
        end as pearson
    from kinds
)

-- Rounded, because the order of a parallel sum would otherwise show in the last digits.
select
    correlation.kinds,
    round(correlation.pearson, 8) as pearson,
    (
        select round(slopes.slope, 8) from slopes
        where slopes.sample_number = 0
    ) as logit_slope,
    round(jackknife.standard_error, 8) as logit_slope_error
from correlation
cross join jackknife
