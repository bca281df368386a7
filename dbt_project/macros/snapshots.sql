{# The rows of a staged table of changes, up to the run's snapshot. `is_current` marks the row that
   gives a key's state in that snapshot. A key that was removed has no such row. #}
{% macro up_to_snapshot(changes, keys) -%}
    select
        changes.*,
        changes.change <> 'removed'
        and changes.snapshot_id >= coalesce(replaced.snapshot_id, 0) as is_current
    from {{ changes }} as changes
    inner join {{ source('audit', 'run') }} as run on changes.snapshot_id <= run.snapshot_id
    -- Most keys never change, so only the rows that replace another are grouped.
    left join (
        select
            {% for key in keys %}later.{{ key }}, {% endfor %}max(later.snapshot_id) as snapshot_id
        from {{ changes }} as later
        where
            later.snapshot_id > (select min(every.snapshot_id) from {{ changes }} as every)
            and later.snapshot_id <= (select run.snapshot_id from {{ source('audit', 'run') }} as run)
        group by all
    ) as replaced
        on {% for key in keys %}changes.{{ key }} is not distinct from replaced.{{ key }}{{ ' and ' if not loop.last }}{% endfor %}
{%- endmacro %}
