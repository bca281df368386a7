models:
  - name: item_status
    description: >-
      One row per item that a snapshot, a log or an index names, keyed by item_id, with its state
      and the main reason why it is or is not served. The items page, explain and
      important_unreached all show this reason.
    columns:
      - name: item_id
        data_type: varchar
        description: The item's id, as text.
      - name: state
        data_type: varchar
        description: live, deleted, newer_than_audit or in_no_snapshot.
      - name: status
        data_type: varchar
        description: >-
          served_this_week, served_at_another_time, counted_only, delivered_unlogged, no_record or
          not_measurable.
      - name: reason
        data_type: varchar
        description: The main reason, as a code. The model lists them in order of precedence.
      - name: explanation
        data_type: varchar
        description: That reason as a sentence, in the system's own words.
      - name: version_id
        data_type: bigint
        description: >-
          The load of its last stored version, up to the audit's snapshot if it is that old. The
          next five columns are of that version.
      - name: path
        data_type: varchar
        description: The item's path in the audited system.
      - name: kind
        data_type: varchar
        description: The item's kind, or (none).
      - name: title
        data_type: varchar
        description: The item's title. Exports hold it only on request.
      - name: owner
        data_type: varchar
        description: The user whose item it is, if the store says.
      - name: created_at
        data_type: timestamp
        description: When the item was created.
      - name: age_days
        data_type: double
        description: A live item's fractional days from the content date, else creation, to as-of.
      - name: first_seen_at
        data_type: timestamp
        description: The as-of of the first snapshot that held it.
      - name: changed_at
        data_type: timestamp
        description: >-
          The as-of of the last snapshot in which it had changed. A counter that rises is no change.
      - name: gone_by
        data_type: timestamp
        description: When it was deleted, or else the as-of of the first snapshot that lacks it.
      - name: counter
        data_type: bigint
        description: Its access count; NULL where the store keeps no working counter.
      - name: last_accessed_at
        data_type: timestamp
        description: Its last access, as stored.
      - name: brief_serves
        data_type: bigint
        description: Its logged brief slots before as-of; NULL if there is none.
      - name: brief_first_at
        data_type: timestamp
        description: The first of those.
      - name: brief_last_at
        data_type: timestamp
        description: The last of those.
      - name: brief_requests
        data_type: bigint
        description: The week's briefs that held it, probes included; NULL if there is none.
      - name: search_serves
        data_type: bigint
        description: Its logged search slots before as-of; NULL if there is none.
      - name: search_first_at
        data_type: timestamp
        description: The first of those.
      - name: search_last_at
        data_type: timestamp
        description: The last of those.
      - name: search_requests
        data_type: bigint
        description: The week's searches that held it, probes included; NULL if there is none.
      - name: dropped
        data_type: bigint
        description: The week's requests that logged it and did not deliver it.
      - name: unlogged
        data_type: bigint
        description: The week's requests that delivered it and did not log it.
      - name: listing
        data_type: varchar
        description: Its problem in the index file, from index_items.
      - name: retrieval
        data_type: varchar
        description: Its problem in the retrieval index, from index_items.
      - name: earlier_item_id
        data_type: varchar
        description: An earlier id under which the same content has a record.
      - name: replaced_at
        data_type: timestamp
        description: When a live item replaced it; NULL if none has.
      - name: is_dated
        data_type: boolean
        description: That time is the replacement's own. Otherwise it is an upper bound.
      - name: latest_id
        data_type: varchar
        description: The end of its chain of replacements.
      - name: ambiguity
        data_type: varchar
        description: Why it has no latest replacement, which is cycle, other_owner or missing.
      - name: expired_at
        data_type: timestamp
        description: Its expiry, if that has passed.
      - name: importance
        data_type: double
        description: A live item's importance as stored.
      - name: pain
        data_type: double
        description: A live item's pain as stored.
      - name: is_above_floor
        data_type: boolean
        description: Whether a live item counts as important.
      - name: is_unreached
        data_type: boolean
        description: It is live, has no record, and is not new, machine-written or always loaded.
