# Marts that are empty unless their query here gives a row. A run leaves those out of dbt's
# build, and creates them empty from their contracts.
from archive.deliveries: [delivery_requests, delivery_summary]
from archive.shadow: [shadow_summary]
from archive.searches:
  - retrieval_days
  - canary_calls
  - incomplete_searches
  - search_record_summary
  - check_search_answers
  - check_semantic_fallback
? >-
  from audit.ledger where table_name in ('links', 'index_entries', 'index_files')
  or source in (select kind from audit.source_kinds where capability = 'is_record_store')
:
  - index_items
  - check_index_in_sync
  - check_index_links_resolve
  - dangling_links
  - check_links_resolve
  - store_records
  - store_components
  - store_graph
  - check_unique_tokens
from audit.run where baseline_id is not null:
  - week_item_changes
  - history_summary
  - check_mass_deletion
  - week_item_moves
  - check_deletions_marked
  - check_kinds_stable
from archive.sessions: [check_memory_loaded]
from archive.requests where user_id is not null:
  - user_slots
  - check_owner_isolation
  - check_owners_served
from audit.gaps: [archive_gaps]
from audit.left_out: [files_left_out]
from archive.rejects: [rejected_rows]
from archive.serves where rank is not null or score is not null: [int_lever_slots, result_levers]
from archive.uses: [stg_uses, int_uses, item_use, use_funnel, use_stages, use_summary]
from archive.holdouts: [stg_holdouts]
from archive.outcomes:
  - stg_outcomes
  - int_outcome_names
  - int_outcomes
  - int_outcome_requests
  - outcome_summary
  - outcome_associations
select 1 from archive.holdouts:
  - int_holdout_draws
  - int_holdout_outcomes
  - int_holdout_sums
  - int_comparisons
  - int_effects
  - item_effects
  - memory_effects
  - holdout_summary
  - check_no_item_hurts
from archive.outcomes where arm is not null: [int_trial_arms, trial_arms, trial_summary]
select 1 from archive.holdouts union all select 1 from archive.outcomes where arm is not null:
  - int_balance_tests
  - check_holdout_balanced
