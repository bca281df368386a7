{% set fewest_requests = 20 %}

-- Built apart, since its joins and this sort together would outgrow a large week's memory.
with costs as not materialized (
    select * from {{ ref('int_week_costs') }}
),

totals as (
    select
        surface,
        count(tokens_each) as items,
        sum(slots * tokens_each) as tokens,
        median(tokens_each) as median_tokens
    from costs
    group by surface
),

ranked as (
    select
        *,
        row_number() over (
            partition by surface order by slots * tokens_each desc nulls last, item_id asc
        ) as rank
    from costs
)

select
    ranked.* exclude (role, surface_requests),
    ranked.slots * ranked.tokens_each as tokens,
    {{ ratio('ranked.slots * ranked.tokens_each', 'totals.tokens') }} as token_share,
    totals.median_tokens,
    -- An item that is only popular is a matter of concentration, and shortening it gains little.
    case
        when ranked.surface_requests >= {{ fewest_requests }} and totals.items >= 20
            then coalesce(
                ranked.rank <= least(10, totals.items / 5)
                and ranked.tokens_each >= greatest(100, 3 * totals.median_tokens)
                and ranked.role is distinct from 'always_loaded',
                false
            )
    end as is_heavy
from ranked
inner join totals on ranked.surface = totals.surface
