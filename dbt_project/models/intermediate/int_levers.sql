{% set usual_ks = [1, 2, 3, 5, 10, 20, 50, 100] %}
{# Scores have a direction if this many neighbours differ, and this share of them agree. #}
{% set fewest_steps = 5 %}
{% set agreement = 0.9 %}

with slots as not materialized (
    select * from {{ ref('int_lever_slots') }}
),

counted as (
    select
        surface,
        count(*) as slots,
        count(place) as ranked,
        count(score) as scored,
        count(tokens) as with_tokens,
        count(*) filter (where is_sized) as sized,
        count(*) filter (where has_content) as with_content,
        count(*) filter (where not is_undated) as dated,
        count(*) filter (where score_step < 0) as falls,
        count(*) filter (where score_step > 0) as rises,
        max(place) as largest_k,
        min(score) as lowest_score,
        max(score) as highest_score,
        quantile_disc(score, [0.1, 0.25, 0.5, 0.75, 0.9]) as quantiles
    from slots
    group by surface
    having ranked + scored > 0
),

-- No lever changes a request whose items were all withheld, and it is not an empty one.
all_withheld as (
    select request_id from {{ ref('stg_holdouts') }}
    group by request_id
    having bool_and(is_withheld)
),

requests as (
    select
        surface,
        count(*) as requests,
        count(distinct source) as logs
    from {{ ref('int_week_requests') }} as week_requests
    anti join all_withheld on week_requests.request_id = all_withheld.request_id
    where not is_probe and surface in (select counted.surface from counted)
    group by surface
),

marks as (
    select count(*) > 0 as marks_stale
    from {{ ref('stg_item_details') }}
    where
        (superseded_by_id is not null or len(supersedes_ids) > 0 or expires_at is not null)
        and snapshot_id <= (select run.snapshot_id from {{ source('audit', 'run') }} as run)
),

-- A lever needs its evidence on half of the slots. It keeps the others, and says how many.
logs as (
    select
        counted.*,
        requests.requests,
        counted.rises > counted.falls as is_distance,
        counted.with_tokens >= counted.slots / 2 as has_tokens,
        case
            when counted.ranked < counted.slots / 2
                then 'Most results have no rank. Log the rank of each, or their ids as a list.'
        end as no_k,
        case
            when counted.scored < counted.slots / 2
                then
                    if(counted.scored = 0, 'No result has a', 'Most results have no')
                    || ' score. Log the score of each.'
            when requests.logs > 1
                then 'The scores are of several kinds of log, whose scales may differ.'
            when
                counted.falls + counted.rises < {{ fewest_steps }}
                then 'Too few results have both a rank and a score to show which way is better.'
            when
                greatest(counted.falls, counted.rises)
                < {{ agreement }} * (counted.falls + counted.rises)
                then 'The scores do not follow the ranks, so neither way is known to be better.'
        end as no_threshold,
        case
            when counted.with_content < counted.slots / 2
                then 'No source gives the content of most served items.'
        end as no_duplicates,
        case
            when not marks.marks_stale then 'No item is marked as superseded, or has an expiry.'
            when counted.dated < counted.slots / 2
                then 'No source shows whether most served items were stale at the time.'
        end as no_stale
    from counted
    inner join requests on counted.surface = requests.surface
    cross join marks
),

places as (
    select
        surface,
        place,
        count(*) as slots
    from slots
    group by all
),

-- The three largest round values that would cut a twentieth of the slots or more.
ks as (
    select
        places.surface,
        usual.k,
        row_number() over (partition by places.surface order by usual.k desc) as nth
    from places
    cross join unnest({{ usual_ks }}) as usual (k)
    group by places.surface, usual.k
    having sum(places.slots) filter (where places.place > usual.k) >= sum(places.slots) / 20
    qualify nth <= 3
),

-- About the worst tenth, quarter and half, rounded so that they can be typed.
cuts as (
    select distinct
        logs.surface,
        cast(printf(
            '%.3g', logs.quantiles[if(logs.is_distance, 6 - steps.nth, steps.nth)]
        ) as double) as cut
    from logs
    cross join unnest([1, 2, 3]) as steps (nth)
    where
        logs.no_threshold is null
        and cut between logs.lowest_score and logs.highest_score
        and cut <> if(logs.is_distance, logs.highest_score, logs.lowest_score)
),

asked as (
    select
        cast({{ setting('what_if.k') }} as bigint) as k,
        {{ setting('what_if.min_score') }} as min_score,
        {{ setting('what_if.max_distance') }} as max_distance,
        {{ setting('what_if.drop_duplicates') }} is not null as drops_duplicates,
        {{ setting('what_if.drop_stale') }} is not null as drops_stale,
        count(*) > 0 as is_asked
    from {{ source('audit', 'settings') }}
    where starts_with(key, 'what_if.')
),

standard as (
    select
        logs.surface,
        'k' as kind,
        ks.k
    from logs
    left join ks on logs.surface = ks.surface
    where ks.k is not null or logs.no_k is not null
    union all by name
    select
        logs.surface,
        'threshold' as kind,
        case when not logs.is_distance then cuts.cut end as min_score,
        case when logs.is_distance then cuts.cut end as max_distance
    from logs
    left join cuts on logs.surface = cuts.surface
    where cuts.cut is not null or logs.no_threshold is not null
    union all by name
    select
        surface,
        unnest(['duplicates', 'stale']) as kind
    from logs
    union all by name
    select
        surface,
        'both' as kind
    from logs
    where no_duplicates is null and no_stale is null
),

chosen as (
    select
        surface,
        'today' as kind
    from logs
    union all by name
    select
        standard.*,
        standard.kind in ('duplicates', 'both') as drops_duplicates,
        standard.kind in ('stale', 'both') as drops_stale
    from standard
    inner join asked on not asked.is_asked
    union all by name
    select
        logs.surface,
        'asked' as kind,
        asked.* exclude (is_asked)
    from logs
    inner join asked on asked.is_asked
),

{% set gaps = [
    ('ranked', 'no_k is null', 'Slots with no rank are kept at any k'),
    ('scored', 'no_threshold is null', 'Slots with no score are kept at any threshold'),
    ('with_content', 'no_duplicates is null', 'Slots of unknown content may hide duplicates'),
    ('dated', 'no_stale is null', 'Slots that are not known to be stale or fresh are kept'),
    ('with_tokens', 'has_tokens', 'Tokens leave out the slots of unknown size'),
] %}
caveats as (
    select
        logs.surface,
        nullif(concat_ws(
            ' ',
            case
                when has_tokens and sized > 0
                    then 'Where an item has no token count, it is taken as bytes / 4.'
            end,
            {% for known, applies, text in gaps %}
                case
                    when {{ applies }} and {{ known }} < slots
                        then format('{{ text }} ({:,} of {:,}).', slots - {{ known }}, slots)
                end,
            {% endfor %}
            case
                when run.snapshot_as_of <> run.as_of
                    then
                        'Items are as in the snapshot of '
                        || {{ instant_text('run.snapshot_as_of') }} || '.'
            end
        ), '') as caveat
    from logs
    cross join {{ source('audit', 'run') }} as run
)

{% set unseen = 'since it does not hold the results that were left out.' %}
select
    chosen.* replace (
        coalesce(chosen.drops_duplicates, false) as drops_duplicates,
        coalesce(chosen.drops_stale, false) as drops_stale
    ),
    row_number() over (
        partition by chosen.surface
        order by
            list_position(['today', 'k', 'threshold', 'duplicates', 'stale'], chosen.kind),
            chosen.k desc, chosen.min_score asc, chosen.max_distance desc
    ) as step,
    logs.requests,
    logs.has_tokens,
    caveats.caveat,
    case
        when (chosen.kind = 'k' or chosen.k is not null) and logs.no_k is not null
            then logs.no_k
        when chosen.k > logs.largest_k
            then
                format('No request held more than {:,} results. ', logs.largest_k)
                || 'A log cannot show a larger k, {{ unseen }}'
        when
            (
                chosen.kind = 'threshold'
                or coalesce(chosen.min_score, chosen.max_distance) is not null
            )
            and logs.no_threshold is not null
            then logs.no_threshold
        when chosen.min_score is not null and logs.is_distance
            then 'The scores rise with rank, so they are distances. Use --max-distance.'
        when chosen.max_distance is not null and not logs.is_distance
            then 'The scores fall with rank, so they are not distances. Use --min-score.'
        when chosen.min_score < logs.lowest_score
            then
                'The lowest logged score is ' || logs.lowest_score
                || '. A log cannot show a lower threshold, {{ unseen }}'
        when chosen.max_distance > logs.highest_score
            then
                'The largest logged distance is ' || logs.highest_score
                || '. A log cannot show a looser threshold, {{ unseen }}'
        when chosen.drops_duplicates and logs.no_duplicates is not null then logs.no_duplicates
        when chosen.drops_stale then logs.no_stale
    end as reason
from chosen
inner join logs on chosen.surface = logs.surface
inner join caveats on chosen.surface = caveats.surface
