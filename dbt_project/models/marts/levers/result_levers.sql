{# Today, three ks, three thresholds and three drops, on two surfaces. #}
{% set most_levers = 20 %}

with slots as not materialized (
    select * from {{ ref('int_lever_slots') }}
),

levers as materialized (
    select
        *,
        row_number() over () - 1 as bit
    from {{ ref('int_levers') }}
),

-- Each lever has a bit, which a slot has if the lever keeps it. The levers are put in one row,
-- since a join of each slot to each lever is many times slower.
tried as (
    select
        {% for bit in range(most_levers) %}
            {{ ', ' if bit }}any_value(levers) filter (where bit = {{ bit }}) as lever_{{ bit }}
        {% endfor %}
    from levers
),

kept as materialized (
    select
        slots.request_number,
        slots.item_number,
        slots.tokens,
        {% for bit in range(most_levers) %}
            {{ '+' if not loop.first }} if({{ lever_keeps('lever_' ~ bit) }}, {{ 2 ** bit }}, 0)
        {% endfor %} as bits
    from slots
    cross join tried
),

tallies as (
    select
        bits,
        count(*) as slots,
        sum(tokens) as tokens
    from kept
    group by bits
    {% for key in ['item', 'request'] %}
        union all by name
        select
            bits,
            count(*) as {{ key }}s
        from (
            select bit_or(bits) as bits from kept
            group by {{ key }}_number
        )
        group by bits
    {% endfor %}
),

measured as (
    select
        levers.surface,
        levers.step,
        cast(coalesce(sum(tallies.slots), 0) as bigint) as slots,
        case
            when levers.has_tokens then cast(round(coalesce(sum(tallies.tokens), 0)) as bigint)
        end as tokens,
        cast(coalesce(sum(tallies.items), 0) as bigint) as distinct_items,
        levers.requests - cast(coalesce(sum(tallies.requests), 0) as bigint) as empty_requests
    from levers
    left join tallies on (tallies.bits >> levers.bit) & 1 = 1
    where levers.reason is null
    group by levers.surface, levers.step, levers.has_tokens, levers.requests
),

-- Dropping a copy loses nothing. No query is generated for a stale item, so its cost is unknown.
recall as (
    select
        levers.step,
        queries.origin,
        count(*) as queries,
        {{ recall_change('levers.k', 'levers.min_score', 'levers.max_distance') }} as change
    from levers
    inner join {{ ref('recall_queries') }} as queries on queries.judges_levers
    where levers.surface = 'search' and levers.reason is null and not levers.drops_stale
    group by levers.step, queries.origin
)

select
    levers.surface,
    levers.step,
    case
        when levers.kind = 'today' then 'Today'
        when levers.kind = 'k' and levers.reason is not null then 'A smaller k'
        when levers.kind = 'threshold' and levers.reason is not null then 'A higher threshold'
        else concat_ws(
            ' + ',
            'Top ' || levers.k,
            'Score at least ' || levers.min_score,
            'Distance at most ' || levers.max_distance,
            case when levers.drops_duplicates then 'No duplicates' end,
            case when levers.drops_stale then 'No stale items' end
        )
    end as lever,
    levers.k,
    levers.min_score,
    levers.max_distance,
    levers.drops_duplicates,
    levers.drops_stale,
    levers.requests,
    measured.slots,
    measured.tokens,
    case when levers.step > 1 then today.tokens - measured.tokens end as tokens_saved,
    {{ ratio('tokens_saved', 'today.tokens') }} as saved_share,
    measured.distinct_items,
    case when levers.step > 1 then today.distinct_items - measured.distinct_items end as items_lost,
    -- A log with no empty request may be one that cannot hold any.
    case when today.empty_requests > 0 then measured.empty_requests end as empty_requests,
    if(levers.step > 1, measured.empty_requests - today.empty_requests, null) as newly_empty,
    coalesce(
        levers.reason,
        case
            when levers.step = 1 and not levers.has_tokens
                then 'No source gives the tokens or size of most served items.'
        end
    ) as reason,
    levers.caveat,
    case when levers.step > 1 then recall.change end as recall_change,
    case
        when levers.step = 1 or levers.reason is not null then null
        when recall.change is null then 'unmeasured'
        when recall.origin = 'labelled' then format('{:,} labelled questions', recall.queries)
        else format('{:,} generated queries', recall.queries)
    end as recall_basis
from levers
inner join measured as today on levers.surface = today.surface and today.step = 1
left join measured on levers.surface = measured.surface and levers.step = measured.step
left join recall on levers.surface = 'search' and levers.step = recall.step
