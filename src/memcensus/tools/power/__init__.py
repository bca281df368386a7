"""Before a trial: what effect this traffic could detect, in how many weeks."""
