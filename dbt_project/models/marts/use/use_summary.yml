models:
  - name: use_summary
    description: >-
      One row on the week's use, without probes; none where there is no use record.
    columns:
      - name: matched_records
        data_type: bigint
        description: Rows of int_uses, of any week, whose request is logged.
      - name: requests
        data_type: bigint
        description: The week's requests.
      - name: recorded_requests
        data_type: bigint
        description: Those with a use record.
      - name: unmatched_requests
        data_type: bigint
        description: Request ids in the week's use records that no log has.
      - name: served_uses
        data_type: bigint
        description: Uses of an item that the request was served.
      - name: unserved_uses
        data_type: bigint
        description: Uses of an item that it was not.
      - name: has_other_ids
        data_type: boolean
        description: Items are named as used, and in no week was one of them served to its request.
      - name: recorded_slots
        data_type: bigint
        description: Slots in requests with a use record.
      - name: used_slots
        data_type: bigint
        description: Those marked as used.
      - name: passed_over_items
        data_type: bigint
        description: The week's items that are often served and never used.
      - name: is_estimated
        data_type: boolean
        description: Some tokens are estimated or unknown.
      - name: recorded_items
        data_type: bigint
        description: Live items ever served in a request with a use record.
      - name: used_items
        data_type: bigint
        description: Those ever used.
      - name: judged_slots
        data_type: bigint
        description: Used slots that rest on a judgement; NULL with no judgement in the week.
      - name: marked_by
        data_type: varchar
        description: Who says what was used, in words.
      - name: unused_tokens
        data_type: bigint
        description: Tokens in recorded slots that were not used.
      - name: recorded_share
        data_type: double
        description: recorded_requests / requests.
      - name: used_share
        data_type: double
        description: used_slots / recorded_slots.
      - name: passed_over_token_share
        data_type: double
        description: The share of the recorded slots' tokens that passed_over_items took.
