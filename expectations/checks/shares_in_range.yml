kind: integrity
title: Shares lie between 0 and 1
rule: The shares, coverages and Gini coefficients of the exposure, week, pool and delivery marts lie in [0, 1].
when_empty: No share is measurable.
why: A share outside that range has a numerator and a denominator that count different things.
advice: Look for a recent edit to the model that is named. The run's warehouse is kept under work/.
