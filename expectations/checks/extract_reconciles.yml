kind: integrity
title: Every row read is accounted for
rule: Rows read = newly archived + already held + rejected + deferred, and every file matches its hash.
why: A row lost or doubled between source and archive would make every later figure wrong.
advice: If a hash differs, restore the archive from a backup. Otherwise report a bug in memcensus.
