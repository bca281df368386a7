import asyncio

from llama_index.core import MockEmbedding, VectorStoreIndex
from llama_index.core.schema import TextNode
from llama_index.core.vector_stores import MetadataFilter, MetadataFilters
from qdrant_client import QdrantClient, models

import memcensus_recorder as recorder

OWNERS = {1: "ana", 2: "ana", 3: "bo"}


def test_a_qdrant_client(log):
    client = recorder.wrap(QdrantClient(":memory:"), log)
    client.create_collection("c", models.VectorParams(size=2, distance="Cosine"))
    points = [
        models.PointStruct(id=x, vector=[1, x], payload={"user_id": OWNERS[x], "text": "secret"})
        for x in OWNERS
    ]
    client.upsert("c", points)
    own = models.FieldCondition(key="user_id", match=models.MatchValue(value="ana"))
    found = client.query_points("c", [1, 2], query_filter=models.Filter(must=[own]))
    client.retrieve("c", [3])
    assert [each.id for each in found.points] == [2, 1]
    assert log.reads("call user ids owners") == [
        ("query_points", "ana", ["2", "1"], ["ana", "ana"]),
        ("retrieve", None, ["3"], ["bo"]),
    ]
    assert log.reads("scores")[0] == [each.score for each in found.points]
    assert "secret" not in log.text and log.drops() == {}


def test_a_llama_index_retriever(log):
    nodes = [TextNode(id_=f"n{x}", text="secret", metadata={"user_id": OWNERS[x]}) for x in OWNERS]
    index = VectorStoreIndex(nodes, embed_model=MockEmbedding(embed_dim=4))
    own = MetadataFilters(filters=[MetadataFilter(key="user_id", value="bo")])
    retriever = recorder.wrap(index.as_retriever(filters=own), log)
    assert [each.node_id for each in retriever.retrieve("secret")] == ["n3"]
    asyncio.run(retriever.aretrieve("secret"))
    assert log.reads("user ids sizes owners") == [("bo", ["n3"], [6], ["bo"])] * 2
    assert "secret" not in log.text
