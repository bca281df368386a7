kind: health
severity: warn
title: Every line of the index names an item
problem: The index names items that do not exist
priority: 40
applies_with: [index.listing]
rule: At least the threshold's share of the files that the index file names exist.
threshold: 1
needs: [index.listing]
when_empty: The index file names no file.
subject: item_id
seen: The index names {{ rows | length | things('file') }} that the store does not hold, such as {{ rows[0].item_id }}.
why: The agent is pointed to a memory that it cannot read, and the line wastes space.
advice: Remove the line, correct its file name, or write the item.
sample: [item_id, line]
sample_order: line, item_id
expectations:
  check_index_links_resolve:
    - type: expect_column_values_to_be_in_set
      kwargs: {column: is_live, value_set: [true], mostly: {$PARAMETER: index_links_resolve}}
