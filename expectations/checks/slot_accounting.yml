kind: integrity
title: Slots add up
rule: The rank curve and the days sum to the week's slots.
why: A join that loses or repeats rows makes every figure after it wrong.
advice: Look for a recent edit to the model that is named. The run's warehouse is kept under work/.
