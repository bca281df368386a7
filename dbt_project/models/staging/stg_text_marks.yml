models:
  - name: stg_text_marks
    description: Each snapshot's changes in what is wrong with the items' texts.
