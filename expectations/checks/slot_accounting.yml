kind: integrity
title: Slots add up
rule: The rank curve and the days sum to the week's slots, keys are unique, and shares lie in [0, 1].
why: A repeated key multiplies rows in every join after it.
advice: Look for a recent edit to the model that is named. The run's warehouse is kept under work/.
