with inputs as (
    select
        items.item_id,
        items.dated_at,
        items.retention_days,
        items.access_count,
        items.last_accessed_at,
        run.as_of,
        policy.*,
        coalesce(items.importance, kinds.importance, policy.default_importance) as raw_importance,
        coalesce(items.pain, policy.default_pain) as raw_pain,
        coalesce(items.retention_days <= 0, true) as never_decays,
        case
            when not items.is_last_access_unreadable
                then coalesce(items.last_accessed_at, items.dated_at)
        end as touched_at,
        ln(1 + greatest(coalesce(items.access_count, 0), 0)) / ln(policy.access_saturation)
            as raw_access
    from {{ ref('int_live_items') }} as items
    left join {{ source('audit', 'kind_importance') }} as kinds on items.kind = kinds.kind
    inner join {{ source('audit', 'policy') }} as policy on policy.has_salience
    cross join {{ source('audit', 'run') }} as run
),

terms as (
    select
        *,
        {{ clamp01('raw_importance') }} as importance,
        {{ clamp01('raw_pain') }} as pain,
        greatest(0, {{ days_between('last_accessed_at', 'as_of') }}) as idle_days,
        {{ clamp01('raw_access') }} * coalesce(pow(2, -idle_days / access_half_life_days), 1)
            as access,
        {{ recency('touched_at') }} as recency,
        {{ recency('dated_at') }} as untouched_recency
    from inputs
)

select
    item_id,
    importance as importance_term,
    recency as recency_term,
    pain as pain_term,
    access as access_term,
    never_decays,
    {{ salience('recency', 'access') }} as salience,
    {{ salience('recency', 0) }} as salience_without_access,
    -- A search also resets recency, so an item with no access history loses that too.
    {{ salience('untouched_recency', 0) }} as salience_never_accessed,
    case
        when access_count > 0
            then {{ days_between('last_accessed_at', 'as_of') }} > stale_after_days
    end as is_access_stale
from terms
