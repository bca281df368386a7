models:
  - name: exposure_size_effect
    description: >-
      One row on how a kind's size correlates with its exposure. It shows no causation, since
      curation may cause both.
    columns:
      - name: kinds
        data_type: bigint
        description: Kinds in the comparison.
      - name: pearson
        data_type: double
        description: Pearson correlation of log10 size and exposed share, over three kinds or more.
      - name: logit_slope
        data_type: double
        description: Slope of a binomial logit of exposure on log10 size, over 3 to 200 kinds.
      - name: logit_slope_error
        data_type: double
        description: The slope's jackknife standard error, leaving out one kind at a time.

unit_tests:
  # Odds of 1/4, 1 and 4 lie on a line with slope ln 4, whichever kind is left out.
  - name: the_logit_finds_an_exact_slope
    model: exposure_size_effect
    given:
      - input: ref('exposure_by_kind')
        rows:
          - {kind: a, items: 10, exposed: 2, exposed_share: 0.2}
          - {kind: b, items: 100, exposed: 50, exposed_share: 0.5}
          - {kind: c, items: 1000, exposed: 800, exposed_share: 0.8}
    expect:
      rows: [{pearson: 1, logit_slope: 1.38629436, logit_slope_error: 0}]

  - name: perfect_separation_has_no_slope
    model: exposure_size_effect
    given:
      - input: ref('exposure_by_kind')
        rows:
          - {kind: a, items: 10, exposed: 10, exposed_share: 1}
          - {kind: b, items: 100, exposed: 0, exposed_share: 0}
          - {kind: c, items: 1000, exposed: 0, exposed_share: 0}
    expect:
      rows: [{logit_slope: null, logit_slope_error: null}]
