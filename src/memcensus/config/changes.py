"""What the user changed in the memory system, and when."""

import datetime

from pydantic import Field

from memcensus.core.yaml_models import Strict


class Change(Strict):
    date: datetime.date = Field(description="The day on which it took effect, as YYYY-MM-DD.")
    note: str = Field(min_length=1, max_length=200, description="What was changed.")
