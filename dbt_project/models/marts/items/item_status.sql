-- A view, since a reason from the policy is given only once replay has not refuted that policy.
{{ config(materialized='view') }}

{% set passed_over = 'Its score has won it no place on record, and it gets no turn: ' %}
{# An item's reason is the first whose condition holds. A word in braces is the system's own. #}
{% set reasons = [
    ('served_after_deletion', 'greatest(brief_last_at, search_last_at) > gone_by',
        'It was still served after it was deleted.'),
    ('deleted', "state = 'deleted'", 'It is gone from the store.'),
    ('newer_than_audit', "state = 'newer_than_audit'",
        'It was first seen after the snapshot of this audit, so a later one will cover it.'),
    ('only_indexed', "state = 'in_no_snapshot' and coalesce(listing, retrieval) is not null",
        'It has an entry in an index, but it is not in the store.'),
    ('in_no_snapshot', "state = 'in_no_snapshot' and has_corpus",
        'No snapshot holds this id: it was deleted before one was taken, or the sources do not '
        ~ 'use the same ids.'),
    ('probes_only', "status = 'served_this_week' and organic_requests = 0",
        'Only probes were served it this week.'),
    ('served_stale', "status = 'served_this_week' and (is_superseded or is_expired)",
        'It was served this week, and is now replaced or expired.'),
    ('in_both', 'brief_requests > 0 and search_requests > 0',
        "It is in this week's {briefs} and {searches}."),
    ('in_briefs', 'brief_requests > 0', "It is in this week's {briefs}."),
    ('in_searches', 'search_requests > 0', "It is in this week's {searches}."),
    ('delivered_unlogged', 'unlogged > 0', 'It was delivered this week without being logged.'),
    ('superseded', 'is_superseded', 'Another {item} has replaced it.'),
    ('expired', 'is_expired', 'It is past its expiry.'),
    ('always_loaded', "is_unseen and role = 'always_loaded'",
        'It is always loaded, which is not logged.'),
    ('machine_written', 'is_unseen and role is not null', 'It is machine-written.'),
    ('not_listed', "listing = 'not in the index'", 'It is not in {index}.'),
    ('beyond_cap', "listing = 'past the loading cap'",
        'Its entry in {index} lies past the loading cap.'),
    ('not_indexed', "retrieval = 'not in the index'", 'It is not in the retrieval index.'),
    ('no_vector', "retrieval = 'no vector'", 'It has no vector in the retrieval index.'),
    ('unsound_vector', 'is_unfindable', 'Its vector is one by which no search can find it.'),
    ('reingested', 'earlier_item_id is not null',
        'The same content has a record under an earlier id.'),
    ('waits_its_turn', 'has_pool and is_in_pool',
        'It is in the coverage pool, whose {items} take turns.'),
    ('not_this_week', "status = 'served_at_another_time'",
        'It has been served, but not in this week.'),
    ('counted_only', "status = 'counted_only'",
        'Its counter shows that it was picked up, though no log does.'),
    ('crowded_out', 'is_crowded_out',
        'Its score would win it a place, but pinned {items} and those that take turns hold them all.'),
    ('outside_paths', 'has_pool and window_days is null',
        passed_over ~ "its path matches none of the pool's patterns."),
    ('below_floor', 'has_pool and not is_above_floor',
        passed_over ~ 'its importance and pain are below the floor.'),
    ('undated', 'has_pool and age_days is null', passed_over ~ 'it has no readable date.'),
    ('too_old', 'has_pool and age_days > window_days',
        passed_over ~ "it is older than the pool's window."),
    ('too_new', "status = 'no_record' and created_at > new_since",
        'It was stored under ' ~ new_days() ~ ' days ago.'),
    ('never_picked', "status = 'no_record'", 'No log or counter shows that it reached an agent.'),
    ('not_measurable', 'true', 'The sources do not show whether it is served.'),
] %}

with unmeasurable as (
    select coalesce(list(evidence_id), []) as ids
    from (
        select * from {{ ref('exposure_evidence') }}
        union all by name
        select * from {{ ref('delivery_evidence') }}
        union all by name
        select * from {{ ref('archive_evidence') }}
        union all by name
        select * from {{ source('replay', 'replay_evidence') }}
    )
    where basis = 'not_measurable'
),

system as (
    select
        policy.local_window_days,
        run.snapshot_id is not null as has_corpus,
        run.as_of,
        run.as_of - interval {{ new_days() }} day as new_since,
        (select bool_or(has_counter) from {{ ref('int_surfaces') }}) as has_counter,
        not list_contains(unmeasurable.ids, 'exposure.reached') as has_exposure,
        not list_contains(unmeasurable.ids, 'delivery') as has_deliveries,
        not list_contains(unmeasurable.ids, 'search.reach') as has_search_reach,
        -- Where the log's ids are not the corpus's, a missing row proves nothing.
        not list_has_any(unmeasurable.ids, ['brief.events', 'brief.ids'])
        or not list_has_any(unmeasurable.ids, ['search.events', 'search.ids']) as has_matching_log,
        -- A ranker's own lists have no order, and say nothing about the policy.
        policy.has_coverage and not exists (
            from {{ source('replay', 'replay_summary') }}
            where
                in_order is not null
                and fidelity is not null
                and list_contains(unmeasurable.ids, 'replay.states')
        ) as has_coverage,
        -- A request with no paths of its own draws its local sub-pool from the whole corpus.
        exists (
            from {{ ref('week_callers') }} as callers
            where callers.surface = 'brief' and callers.organic_requests > 0 and not exists (
                from {{ source('audit', 'path_patterns') }} as patterns
                where
                    patterns.role = 'agent' and callers.agent <> ''
                    or patterns.role = 'scope' and callers.scope not in ('', policy.global_scope)
            )
        ) as has_unrouted
    from {{ source('audit', 'policy') }} as policy
    cross join {{ source('audit', 'run') }} as run
    cross join unmeasurable
),

versions as not materialized (
    select
        versions.*,
        versions.snapshot_id <= coalesce(run.snapshot_id, 0) as is_audited
    from {{ ref('stg_item_details') }} as versions
    cross join {{ source('audit', 'run') }} as run
),

spans as (
    select
        item_id,
        min(snapshot_id) as first_id,
        max(snapshot_id) filter (where is_audited) as last_audited_id,
        coalesce(
            max(snapshot_id) filter (where change <> 'removed' and is_audited),
            max(snapshot_id) filter (where change <> 'removed')
        ) as version_id
    from versions
    group by item_id
),

stored as (
    select
        spans.item_id,
        spans.version_id,
        versions.path,
        versions.kind,
        versions.title,
        versions.owner_id as owner,
        versions.role,
        versions.created_at,
        versions.access_count,
        versions.last_accessed_at,
        first_load.as_of as first_seen_at,
        spans.last_audited_id is not null as is_audited,
        coalesce(versions.deleted_at, last_load.as_of) as last_at
    from spans
    inner join versions
        on spans.item_id = versions.item_id and spans.version_id = versions.snapshot_id
    left join {{ source('audit', 'loads') }} as first_load on spans.first_id = first_load.load_id
    left join {{ source('audit', 'loads') }} as last_load
        on spans.last_audited_id = last_load.load_id
),

-- A search moves the counter and its dates, which is no change to the item.
edits as (
    select
        item_id,
        snapshot_id,
        hash(
            path, kind, title, owner_id, content_hash, importance, pain, retention_days, dated_at,
            superseded_by_id, supersedes_ids, expires_at, deleted_at
        ) as fields
    from versions
    where
        is_audited and change <> 'removed'
        and item_id in (
            select edited.item_id from versions as edited
            where edited.change = 'changed'
        )
    qualify fields <> lag(fields) over (partition by item_id order by snapshot_id)
),

changed as (
    select
        edits.item_id,
        max(loads.as_of) as changed_at
    from edits
    inner join {{ source('audit', 'loads') }} as loads on edits.snapshot_id = loads.load_id
    group by edits.item_id
),

serves as (
    select
        {% for surface in ('brief', 'search') %}
            max(slots) filter (where surface = '{{ surface }}') as {{ surface }}_serves,
            max(first_served_at) filter (where surface = '{{ surface }}') as {{ surface }}_first_at,
            max(last_served_at) filter (where surface = '{{ surface }}') as {{ surface }}_last_at,
        {% endfor %}
        item_id
    from {{ ref('int_item_records') }}
    where slots is not null
    group by item_id
),

this_week as (
    select
        item_id,
        max(requests) filter (where surface = 'brief') as brief_requests,
        max(requests) filter (where surface = 'search') as search_requests,
        sum(organic_requests) as organic_requests
    from {{ ref('week_items') }}
    group by item_id
),

mismatched as (
    select
        unnest(string_split(dropped_ids, ', ')) as item_id,
        true as is_dropped
    from {{ ref('delivery_requests') }}
    union all
    select
        unnest(string_split(unlogged_ids, ', ')) as item_id,
        false as is_dropped
    from {{ ref('delivery_requests') }}
),

mismatches as (
    select
        item_id,
        count(*) filter (where is_dropped) as dropped,
        count(*) filter (where not is_dropped) as unlogged
    from mismatched
    where (select system.has_deliveries from system)
    group by item_id
),

indexed as (
    select
        item_id,
        min(problem) filter (where index_name = 'listing') as listing,
        min(problem) filter (where index_name = 'retrieval') as retrieval
    from {{ ref('index_items') }}
    where problem is not null
    group by item_id
),

named as (
    select item_id from serves
    union
    select item_id from indexed
    union
    select item_id from {{ ref('stg_deliveries') }}
    where item_id is not null
),

unfindable as (
    select distinct item_id from {{ ref('item_flags') }}
    where flag in ('zero_vector', 'wrong_width', 'other_model')
),

windows as (
    select
        path,
        max(window_days) as window_days
    from {{ ref('int_pool_paths') }}
    group by path
),

facts as (
    select
        stored.* exclude (item_id, kind),
        serves.* exclude (item_id),
        this_week.* exclude (item_id),
        mismatches.* exclude (item_id),
        indexed.* exclude (item_id),
        system.has_corpus,
        system.new_since,
        changed.changed_at,
        reingested.earlier_item_id,
        live.age_days,
        live.importance,
        live.pain,
        live.is_above_floor,
        windows.window_days,
        stale.replaced_at,
        stale.is_dated,
        stale.latest_id,
        stale.ambiguity,
        stale.is_superseded,
        stale.is_expired,
        coalesce(stored.item_id, named.item_id) as item_id,
        case when stale.is_expired then stale.expires_at end as expired_at,
        case when stored.item_id is not null then coalesce(stored.kind, '(none)') end as kind,
        case
            when live.item_id is not null then 'live'
            when stored.is_audited then 'deleted'
            when stored.item_id is not null then 'newer_than_audit'
            else 'in_no_snapshot'
        end as state,
        case when state = 'deleted' then stored.last_at end as gone_by,
        case when system.has_counter then stored.access_count end as counter,
        case
            when this_week.item_id is not null then 'served_this_week'
            when serves.item_id is not null then 'served_at_another_time'
            when if(state = 'live' and system.has_exposure, live.is_exposed, counter > 0)
                then 'counted_only'
            when mismatches.unlogged > 0 then 'delivered_unlogged'
            when state = 'live' then if(system.has_exposure, 'no_record', 'not_measurable')
            when system.has_matching_log or (system.has_search_reach and counter is not null)
                then 'no_record'
            else 'not_measurable'
        end as status,
        status in ('no_record', 'not_measurable') as is_unseen,
        system.has_coverage and state = 'live' as has_pool,
        pool.item_id is not null or (
            system.has_unrouted and live.is_above_floor
            and live.age_days <= system.local_window_days
        ) as is_in_pool,
        crowded.item_id is not null as is_crowded_out,
        unfindable.item_id is not null as is_unfindable,
        system.has_exposure and not live.is_exposed and {{ is_established(
            'stored.role', 'coalesce(live.created_at, live.dated_at)', 'system.as_of'
        ) }} as is_unreached
    from stored
    full join named on stored.item_id = named.item_id
    left join {{ ref('item_exposure') }} as live on stored.item_id = live.item_id
    left join changed on stored.item_id = changed.item_id
    left join {{ ref('int_stale_items') }} as stale on stored.item_id = stale.item_id
    left join {{ ref('reingested_items') }} as reingested on stored.item_id = reingested.item_id
    left join {{ ref('pool_items') }} as pool on stored.item_id = pool.item_id
    left join {{ source('replay', 'crowded_out_items') }} as crowded
        on stored.item_id = crowded.item_id
    left join unfindable on stored.item_id = unfindable.item_id
    left join windows on stored.path = windows.path
    left join serves on named.item_id = serves.item_id
    left join this_week on named.item_id = this_week.item_id
    left join mismatches on named.item_id = mismatches.item_id
    left join indexed on named.item_id = indexed.item_id
    cross join system
),

judged as (
    select
        *,
        case
            {% for reason, condition, _ in reasons %}
                when {{ condition }} then '{{ reason }}'
            {% endfor %}
        end as reason
    from facts
),

sentences as (
    {% for reason, _, sentence in reasons %}
        select
            '{{ reason }}' as reason,
            {{ in_own_words(sentence) }} as explanation
        from {{ source('audit', 'words') }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
)

select
    judged.item_id,
    judged.state,
    judged.status,
    judged.reason,
    sentences.explanation,
    judged.version_id,
    judged.path,
    judged.kind,
    judged.title,
    judged.owner,
    judged.created_at,
    judged.age_days,
    judged.first_seen_at,
    judged.changed_at,
    judged.gone_by,
    judged.counter,
    judged.last_accessed_at,
    judged.brief_serves,
    judged.brief_first_at,
    judged.brief_last_at,
    judged.brief_requests,
    judged.search_serves,
    judged.search_first_at,
    judged.search_last_at,
    judged.search_requests,
    judged.dropped,
    judged.unlogged,
    judged.listing,
    judged.retrieval,
    judged.earlier_item_id,
    judged.replaced_at,
    judged.is_dated,
    judged.latest_id,
    judged.ambiguity,
    judged.expired_at,
    judged.importance,
    judged.pain,
    judged.is_above_floor,
    judged.is_unreached
from judged
inner join sentences on judged.reason = sentences.reason
