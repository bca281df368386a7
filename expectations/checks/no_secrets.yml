kind: health
severity: fail
title: No item holds a credential
problem: >-
  {{ 'A credential is' if rows | length == 1 else 'Credentials are' }} stored in memory{{ ', and reached
  an agent' if rows | selectattr('requests') | list }}
priority: 1
answers: exposure
rule: >-
  No item's text has a key, a token, a password or a URL that holds one. It warns of one that is
  stored, and fails once one was served.
needs: [texts]
lists_faults: true
subject: item_id
alerts_per: [item_id, severity]
public: [secret, severity]
seen: >-
  {% set served = rows | selectattr('requests') | list %}{{ rows | length | things('item') }}
  {{ 'holds' if rows | length == 1 else 'hold' }} a credential{{ '' if served else ', and no request on record got one' }}.{% for
  row in served[:3] %} {{ row.item_id }} ({{ row.secret }}) reached {{ row.requests | things('request') }}{% if
  row.users %} of {{ row.users | things('user') }}{% endif %},
  {{ 'on' if row.first_day == row.last_day else 'from ' ~ row.first_day ~ ' to' }} {{ row.last_day }}.{% endfor %}
why: What is served goes into a prompt, and from there to a model's provider, to logs and to answers.
advice: >-
  Revoke each credential, take it out of its item, and filter what is written to memory. If one is
  harmless, add its item as an exception.
sample: [item_id, secret, owner_id, requests, users, recipient_ids, first_day, last_day]
sample_order: requests desc, item_id
expectations:
  check_no_secrets:
    - type: expect_column_values_to_be_null
      kwargs: {column: item_id}
