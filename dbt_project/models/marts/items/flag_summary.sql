{% set groups = {
    'unsound': "action = 'reindex'",
    'hubs': "flag = 'hub'",
    'secrets': "flag = 'secret'",
    'junk': "flag in ('empty', 'echo', 'relative_date')",
} %}

with flags as (
    select
    {% for name, condition in groups.items() %}
            count(distinct item_id) filter (where {{ condition }})
                as {{ name }}{{ ',' if not loop.last }}
    {% endfor %}
    from {{ ref('item_flags') }}
),

pairs as (
    select
        count(*) as chosen_pairs,
        count(verdict) as judged_pairs,
        count(*) filter (where verdict = 'conflict') as conflicts,
        count(*) filter (where verdict = 'paraphrase') as paraphrases
    from {{ ref('int_pairs') }}
)

select
    flags.*,
    pairs.*,
    {{ ratio('pairs.judged_pairs', 'pairs.chosen_pairs') }} as judged_share,
    (select count(distinct vectors.item_id) from {{ ref('int_vectors') }} as vectors)
        as with_vectors
from flags
cross join pairs
