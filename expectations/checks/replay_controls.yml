kind: integrity
title: Replay's controls hold
rule: Dose 0 moves nothing, and removing no stage changes no brief.
why: If doing nothing changes a brief, then no counterfactual means anything.
advice: Report a bug in memcensus. Until it is mended, set replay.enabled to false.
needs: [replay.run, replay.states]
