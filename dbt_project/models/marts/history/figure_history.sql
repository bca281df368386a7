-- A view, since this week's figures are known only once the other marts are built.
{{ config(materialized='view') }}

select
    system,
    week,
    figure_id,
    label,
    unit,
    value,
    basis,
    as_of,
    describes_week,
    definition
from {{ source('audit', 'figures') }}
