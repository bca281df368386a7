kind: integrity
title: Replay's controls hold
rule: Replay changes no brief when the bonus is 0, or when no stage is removed.
why: If a brief changes when nothing was changed, no result of replay can be trusted.
advice: Report a bug in memcensus. Until it is mended, set replay.enabled to false.
needs: [replay.run, replay.states]
