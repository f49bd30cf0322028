"""`confluent-kafka`: every test runs once for each format."""

import uuid

import pytest
from confluent_kafka.schema_registry import (
    Metadata,
    MetadataProperties,
    Rule,
    RuleKind,
    RuleMode,
    RuleSet,
    SchemaReference,
    SchemaRegistryError,
    header_schema_id_serializer,
    record_subject_name_strategy,
    topic_record_subject_name_strategy,
)
from confluent_kafka.serialization import SerializationError

from topic import Topic

MONEY = {"currency": "EUR", "cents": 250}
ORDER = {"total": MONEY}

AUTO = {"auto.register.schemas": True}
LOOK_UP = {"auto.register.schemas": False}
LATEST = LOOK_UP | {"use.latest.version": True}


def schema_id(data):
    return int.from_bytes(data[1:5], "big")


def release(name):
    return Metadata(tags=None, properties=MetadataProperties({"release": name}), sensitive=None)


def test_auto_registration(topic):
    data = topic.produce(MONEY, AUTO)
    assert schema_id(data) == topic.latest().schema_id
    assert topic.consume(data) == MONEY
    assert topic.produce(MONEY, AUTO) == data
    assert topic.produce(MONEY, LOOK_UP) == data
    assert topic.client().get_versions(topic.subject) == [1]


def test_an_unregistered_schema_is_not_found(topic):
    with pytest.raises(SchemaRegistryError) as refusal:
        topic.produce(MONEY, LOOK_UP)
    assert refusal.value.error_code == 40401


def test_the_latest_version(topic, form):
    first = topic.register(form.money)
    second = topic.register(form.money_documented)
    data = topic.produce(MONEY, LATEST)
    assert schema_id(data) == second.schema_id != first.schema_id
    assert topic.consume(data) == MONEY


@pytest.mark.parametrize("in_context", [False, True])
def test_an_id_picks_the_version(url, topic, form, in_context):
    if in_context:
        topic = Topic(f"{url}/contexts/.{topic.name}", topic.name, form)
    first = topic.register(form.money)
    topic.register(form.money_documented)
    data = topic.produce(MONEY, LOOK_UP | {"use.schema.id": first.schema_id})
    assert schema_id(data) == first.schema_id
    assert topic.consume(data) == MONEY


def test_a_client_that_has_read_a_schema_knows_its_id(topic, form):
    registered = topic.register(form.money)
    client = topic.client()
    schema = client.get_schema(registered.schema_id, topic.subject)
    assert client.lookup_schema(topic.subject, schema).schema_id == registered.schema_id
    assert client.get_version(topic.subject, 1).schema_id == registered.schema_id


@pytest.mark.parametrize(
    "strategy", [record_subject_name_strategy, topic_record_subject_name_strategy]
)
def test_a_subject_named_after_the_record(url, topic, form, strategy):
    inside = Topic(f"{url}/contexts/.{topic.name}", topic.name, form)
    naming = {"subject.name.strategy": strategy}
    data = inside.produce(MONEY, AUTO | naming)
    assert inside.produce(MONEY, LOOK_UP | naming) == data
    [subject] = inside.client().get_subjects()
    assert subject.endswith("Money")


def test_references(topic, form):
    subject = f"{topic.name}-money"
    topic.client().register_schema(subject, topic.schema(form.money))
    order = topic.schema(form.order, references=[SchemaReference(form.reference, subject, 1)])
    data = topic.produce(ORDER, AUTO, order)
    assert [reference.name for reference in topic.latest().schema.references] == [form.reference]
    assert topic.consume(data) == ORDER


def test_another_spelling_is_found_when_normalized(topic, form):
    registered = topic.register(form.money_respelled, normalize=True)
    data = topic.produce(MONEY, LOOK_UP | {"normalize.schemas": True})
    assert schema_id(data) == registered.schema_id
    assert topic.consume(data) == MONEY


def test_metadata_picks_the_version(topic, form):
    stable = topic.register(form.money, metadata=release("stable"))
    topic.register(form.money_documented, metadata=release("preview"))
    data = topic.produce(MONEY, LOOK_UP | {"use.latest.with.metadata": {"release": "stable"}})
    assert schema_id(data) == stable.schema_id
    assert topic.consume(data) == MONEY


def test_a_rule_is_enforced(topic, form):
    rule = Rule(
        name="positive",
        doc=None,
        kind=RuleKind.CONDITION,
        mode=RuleMode.WRITE,
        type="CEL",
        tags=None,
        params=None,
        expr="message.cents > 0",
        on_success=None,
        on_failure=None,
        disabled=False,
    )
    topic.register(form.money, rule_set=RuleSet(migration_rules=None, domain_rules=[rule]))
    assert topic.consume(topic.produce(MONEY, LATEST)) == MONEY
    with pytest.raises(SerializationError) as refusal:
        topic.produce(MONEY | {"cents": -1}, LATEST)
    assert rule.expr in str(refusal.value.__cause__)


def test_the_guid_in_a_header(topic):
    headers = {}
    conf = AUTO | {"schema.id.serializer": header_schema_id_serializer}
    data = topic.produce(MONEY, conf, headers=headers)
    assert headers["__value_schema_id"][1:17] == uuid.UUID(topic.latest().guid).bytes
    assert topic.consume(data, headers) == MONEY


def test_in_a_context(url, topic, form):
    context = f".{topic.name}"
    inside = Topic(f"{url}/contexts/{context}", topic.name, form)
    data = inside.produce(MONEY, AUTO)
    assert schema_id(data) == 1
    assert inside.consume(data) == MONEY
    assert inside.client().get_subjects() == [f":{context}:{topic.subject}"]
    assert topic.subject not in topic.client().get_subjects()
