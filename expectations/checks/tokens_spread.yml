kind: health
severity: warn
title: No few items take most of the tokens
problem: A few long items take most of the tokens served
priority: 44
rule: >-
  Among the 10 items that take most of a surface's tokens, the long ones take no more than the
  threshold's share. Long is 100 tokens or more, and 3 times the median item served. With under 50
  items served, the top fifth stands for the 10. Always-loaded items do not count as long.
threshold: 0.5
needs: [corpus, waste.served]
when_empty: No surface has 20 requests and 20 items of known size in the week.
seen: >-
  {% for surface, group in rows | groupby('surface') %}{{ group | length | things('long item') }} took about
  {{ group[0].heavy_share | share }} of the week's {{ surface }} tokens. The costliest has about
  {{ group[0].tokens_each | things('token') }}, and the median item has
  {{ group[0].median_tokens | count }}.{{ '' if loop.last else ' ' }}{% endfor %}
why: Long items match many queries, and use up the budget that short, exact memories would fit in.
advice: >-
  Split them, keeping every fact; the clean-up list has each with the tokens that it would save. Or cap
  the tokens that one item may take.
sample: [item_id, path, surface, slots, tokens_each, token_share]
sample_order: surface, token_share desc, item_id
expectations:
  check_tokens_spread:
    - type: expect_column_values_to_be_between
      kwargs: {column: heavy_share, max_value: {$PARAMETER: tokens_spread}}
