models:
  - name: item_flags
    description: One row for each thing that is wrong with a live item's text or vector. Both items of a pair get its flag.
    columns:
      - name: item_id
        data_type: varchar
        description: The item.
      - name: flag
        data_type: varchar
        description: "From vectors: zero_vector, wrong_width, other_model, shared_vector, stale_vector, hub or crowded_out. From text: secret, empty, echo or relative_date. In the judge's opinion: conflict or paraphrase."
      - name: other_item_id
        data_type: varchar
        description: The other item of a pair.
      - name: action
        data_type: varchar
        description: What the clean-up list says to do, if anything.
      - name: says
        data_type: varchar
        description: The finding, in a sentence.
