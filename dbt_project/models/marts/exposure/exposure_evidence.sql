with run as (
    select * from {{ source('audit', 'run') }}
),

corpus as (
    select * from {{ ref('exposure_summary') }}
),

mismatches as (
    select
        surface,
        'Only ' || format('{:,}', known_ids) || ' of the ' || format('{:,}', served_ids)
        || ' ids in the ' || surface || ' log match the corpus: the log has '
        || left(served_example, 80) || ', and the corpus has ' || left(stored_example, 80)
        || '. Give both sources the same ids.' as mismatch
    from {{ ref('served_id_match') }}
    where is_mismatched
),

-- Each source's declared blind spots, which explain more than "the log is missing".
notes as (
    select
        blind_spots.subject as surface,
        string_agg(' ' || blind_spots.note, '' order by blind_spots.note) as note
    from {{ source('audit', 'blind_spots') }} as blind_spots
    semi join {{ source('audit', 'observations') }} as seen on blind_spots.kind = seen.source
    group by blind_spots.subject
),

-- Where there is a log, only its own source can say why it is short.
log_notes as (
    select
        blind_spots.subject as surface,
        string_agg(' ' || blind_spots.note, '' order by blind_spots.note) as note
    from {{ source('audit', 'blind_spots') }} as blind_spots
    semi join {{ source('audit', 'observations') }} as seen
        on blind_spots.kind = seen.source and blind_spots.subject = seen.subject
    group by blind_spots.subject
),

surfaces as (
    select
        logs.*,
        mismatches.mismatch,
        case
            when logs.has_counter and logs.is_counter_complete then 'upper_bound'
            when logs.has_counter then 'estimate'
            when logs.is_log_complete then 'exact'
            when logs.has_events then 'lower_bound'
            else 'not_measurable'
        end as log_basis,
        case
            when mismatches.mismatch is not null then 'not_measurable'
            else log_basis
        end as reach_basis,
        'The ' || logs.surface || ' log covers only the time from '
        || {{ instant_text('logs.observed_since') }} || ', or has lost rows.'
        || coalesce(log_notes.note, '') as short_log,
        case
            when logs.surface = 'brief'
                then 'The brief log has no row before as-of. Log each time, with its item ids.'
            when logs.has_dead_counter
                then
                    'No search results are logged, and the access counter is zero everywhere, '
                    || 'which is what a dead counter shows. Log the ids that each search returns.'
            else 'No search results are logged. Log the ids that each search returns.'
        end || coalesce(notes.note, '') as no_log,
        case
            when log_basis = 'upper_bound'
                then
                    'The access counter marks every candidate of a tracked search, returned or not.'
            when log_basis = 'estimate'
                then 'The access counter misses some returned items, and counts some others.'
            when log_basis = 'lower_bound' then short_log
            when log_basis = 'not_measurable' then no_log
        end as log_reason,
        coalesce(mismatches.mismatch, log_reason) as reach_reason
    from {{ ref('int_surfaces') }} as logs
    left join mismatches on logs.surface = mismatches.surface
    left join notes on logs.surface = notes.surface
    left join log_notes on logs.surface = log_notes.surface
),

combined as (
    select
        case
            when count(*) = 0 or count(mismatch) > 0 then 'not_measurable'
            when count(distinct nullif(reach_basis, 'exact')) > 1 then 'estimate'
            else coalesce(min(nullif(reach_basis, 'exact')), 'exact')
        end as basis,
        case
            when count(*) = 0
                then 'No source records what reaches an agent. Log the ids of what it is given.'
            when count(mismatch) > 0 then string_agg(mismatch, ' ' order by surface)
            else string_agg(reach_reason, ' ' order by surface)
        end as logged_reason,
        -- A way of serving that nothing records does not change what is on record.
        logged_reason || coalesce((
            select notes.note from notes
            where notes.surface = 'unlogged'
        ), '') as reason
    from surfaces
    where is_observed
)

select
    'corpus' as evidence_id,
    case
        when snapshot_id is null then 'not_measurable'
        when snapshot_as_of <> as_of then 'estimate'
        else 'exact'
    end as basis,
    case
        when snapshot_id is null
            then
                'No source gives the corpus. Add one that lists the stored items, '
                || 'such as items:corpus.csv.'
        when snapshot_as_of <> as_of
            then 'The nearest snapshot is of ' || {{ instant_text('snapshot_as_of') }} || '.'
    end as reason
from run
union all
{{ evidence('corpus.items', 'live_items > 0', "'The snapshot holds no item.'") }}
from corpus
union all
{{ evidence('floor', 'floor_items is not null', "'No item has an importance.'") }}
from corpus
union all
select
    surface || '.events' as evidence_id,
    case
        when is_log_complete then 'exact'
        when has_events then 'lower_bound'
        else 'not_measurable'
    end as basis,
    case when not has_events then no_log when not is_log_complete then short_log end as reason
from surfaces
union all
select
    surface || '.reach' as evidence_id,
    reach_basis as basis,
    reach_reason as reason
from surfaces
union all
select
    surfaces.surface || '.history' as evidence_id,
    case
        when surfaces.has_counter and (surfaces.has_events or run.snapshots > 1) then 'estimate'
        when surfaces.has_counter and deleted.items > 0 then 'estimate'
        when surfaces.has_counter then 'not_measurable'
        else surfaces.log_basis
    end as basis,
    case
        when surfaces.has_counter
            then
                'A counter is deleted with its item, so only items seen in an earlier snapshot, '
                || 'in a log or as a tombstone stay on record.'
        else surfaces.log_reason
    end as reason
from surfaces
cross join run
cross join {{ ref('deleted_summary') }} as deleted
union all
{{ evidence('logged', 'has_events', 'no_log', per_surface=true) }}
from surfaces
union all
{{ evidence('ids', 'mismatch is null', 'mismatch', per_surface=true) }}
from surfaces
union all
select
    'exposure.reached' as evidence_id,
    basis,
    reason
from combined
union all
select
    'exposure.unreached' as evidence_id,
    case basis
        when 'upper_bound' then 'lower_bound'
        when 'lower_bound' then 'upper_bound'
        else basis
    end as basis,
    reason
from combined
union all
-- A statistic computed from bounds is not itself a bound, so it is an estimate.
select
    'exposure.described' as evidence_id,
    regexp_replace(basis, '.*_bound', 'estimate') as basis,
    reason
from combined
