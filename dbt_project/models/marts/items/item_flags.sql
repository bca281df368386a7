{# A flag is one select below. It then reaches the items page, explain, actions and the exports. #}
{% set hub_share, fewest_near_hub = 0.25, 40 %}
{% set crowding_similarity, days_of_grace = 0.8, 3 %}

with vectors as not materialized (
    select * from {{ ref('int_vectors') }}
),

marks as (
    select
        marks.*,
        items.path,
        coalesce(items.dated_at, items.updated_at) as written_at
    from ({{ up_to_snapshot(ref('stg_text_marks'), ['item_id', 'mark']) }}) as marks
    inner join {{ ref('int_live_item_details') }} as items on marks.item_id = items.item_id
    where marks.is_current
),

shared as (
    select
        vector_hash,
        count(distinct text_hash) as texts
    from vectors
    -- In fewer dimensions, different texts meet by chance.
    where is_valid and width >= 8
    group by vector_hash
    having min(text_hash) <> max(text_hash)
),

first_texts as (
    select
        item_id,
        vector_hash,
        min(snapshot_id) as snapshot_id,
        arg_min(text_hash, snapshot_id) as text_hash
    from {{ ref('stg_vectors') }}
    where
        item_id in (
            select edited.item_id from {{ ref('stg_vectors') }} as edited
            where edited.change = 'changed'
        )
    group by item_id, vector_hash
),

searched as (
    select item_id from {{ ref('int_serve_totals') }}
    where surface = 'search'
),

sides as (
    select
        *,
        unnest([older_id, newer_id]) as item_id,
        unnest([newer_id, older_id]) as other_item_id
    from {{ ref('int_pairs') }}
    where verdict in ('conflict', 'paraphrase')
),

flagged as (
    select
        item_id,
        'zero_vector' as flag,
        'reindex' as action,
        'Its vector is zero, or holds something that is no number.' as says
    from vectors
    where not is_valid
    union by name
    select
        item_id,
        'wrong_width' as flag,
        'reindex' as action,
        format('Its vector has {} dimensions, and those in use have {}.', width, usual_width)
            as says
    from vectors
    where width <> usual_width
    union by name
    select
        item_id,
        'other_model' as flag,
        'reindex' as action,
        'Its vector is from another embedding model than the one in use.' as says
    from vectors
    where is_of_other_model and (width = usual_width or model is not null)
    union by name
    select
        vectors.item_id,
        'shared_vector' as flag,
        'reindex' as action,
        format('{:,} different texts have this same vector.', shared.texts) as says
    from vectors
    inner join shared on vectors.vector_hash = shared.vector_hash
    union by name
    select
        vectors.item_id,
        'stale_vector' as flag,
        'reindex' as action,
        'Its text has changed since its vector was made.' as says
    from vectors
    left join first_texts
        on vectors.item_id = first_texts.item_id and vectors.vector_hash = first_texts.vector_hash
    where
        vectors.embedded_at < vectors.written_at - interval 1 minute
        or vectors.is_valid and first_texts.snapshot_id < vectors.snapshot_id
        and first_texts.text_hash <> vectors.text_hash
    union by name
    select
        item_id,
        'hub' as flag,
        'review' as action,
        format(
            'It is among the ten nearest to {:.0f}% of its owner''s other items, so it comes back '
            || 'whatever is asked.',
            100 * times_near / among
        ) as says
    from vectors
    where times_near >= greatest({{ fewest_near_hub }}, {{ hub_share }} * among)
    union by name
    select
        vectors.item_id,
        'crowded_out' as flag,
        'No search on record returned it, while these, which are much like it, were: '
        || array_to_string(vectors.neighbour_ids, ', ') || '.' as says
    from vectors
    anti join searched on vectors.item_id = searched.item_id
    where
        vectors.similarity >= {{ crowding_similarity }}
        and len(vectors.neighbour_ids) = (
            select count(*) from unnest(vectors.neighbour_ids) as near (item_id)
            semi join searched as returned on near.item_id = returned.item_id
        )
    union by name
    select
        item_id,
        mark as flag,
        'review' as action,
        case
            when
                mark = 'secret'
                then 'It holds a credential (' || detail || '). Revoke that, and take it out.'
            when mark = 'echo' then 'It is a block of recalled items, stored again.'
            when detail = 'error' then 'It is a stored error message.'
            else 'It is blank, or holds only a serialised nothing.'
        end as says
    from marks
    where mark <> 'relative_date'
    union by name
    select
        marks.item_id,
        marks.mark as flag,
        'review' as action,
        format(
            'It has a word such as "tomorrow" and no date, and was written on {}.',
            cast(marks.written_at as date)
        ) as says
    from marks
    cross join {{ source('audit', 'run') }} as run
    where
        marks.mark = 'relative_date'
        and marks.written_at + to_days(try_cast(marks.detail as int) + {{ days_of_grace }})
        < run.as_of
        -- A note that is named for its day says when tomorrow was.
        and not regexp_matches(coalesce(marks.path, ''), '\d{4}-\d\d-\d\d')
    union by name
    select
        item_id,
        verdict as flag,
        other_item_id,
        'review' as action,
        format(
            'In a model''s opinion it {} {}{}.',
            if(verdict = 'conflict', 'contradicts', 'says the same as'),
            other_item_id,
            case
                when not is_dated then '' when item_id = older_id then ', which is newer' else
                    ', which is older'
            end
        ) as says
    from sides
)

select
    item_id,
    flag,
    other_item_id,
    action,
    min(says) as says
from flagged
group by all
