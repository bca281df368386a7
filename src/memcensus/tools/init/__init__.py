"""`memcensus init`: a trial reading of some sources, and a first config for them."""
