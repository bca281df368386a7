kind: integrity
title: Deleted items are accounted for
rule: distinct = distinct_live + served_then_deleted, and last snapshot + added - deleted = this one.
why: A join to the live corpus silently loses the items that were served and then deleted.
advice: Look for a model that joins the log to the corpus before it counts.
needs: [corpus]
