"""The config's `store`. Airflow imports this at parse time, so it stays light."""

from pydantic import Field

from memcensus.core.yaml_models import Strict


class Store(Strict):
    id_field: str = Field(
        "id",
        pattern=r"^\w[\w-]*$",
        description="The frontmatter key that holds a record's declared id.",
    )
    index_file: str = Field(
        "MEMORY.md", min_length=1, description="The index file, which is not itself a record."
    )
    index_max_lines: int | None = Field(
        None, ge=1, description="Lines of the index file that load. Default: the source's."
    )
    index_max_characters: int | None = Field(
        None, ge=1, description="Characters of the index file that load. Default: the source's."
    )
    ignore: list[str] = Field(
        [], description="Patterns of files and folders that are not records, such as `templates`."
    )
    lesson_kinds: list[str] = Field(
        ["lesson", "feedback"],
        description="Categories whose records must give a reason and say when they apply.",
    )
    near_duplicate_similarity: float = Field(
        0.75,
        ge=0.6,
        le=1,
        description="Two records are near-duplicates when they have at least this share of their "
        "word pairs in common.",
    )
