import os
import uuid

import pytest
from confluent_kafka.schema_registry.rules.cel.cel_executor import CelExecutor

from formats import Avro, Json, Protobuf
from topic import Topic

CelExecutor.register()


@pytest.fixture(params=[Avro, Json, Protobuf], ids=lambda form: form.schema_type)
def form(request):
    return request.param()


@pytest.fixture
def url():
    return os.environ["REGISTRY_URL"]


@pytest.fixture
def topic(url, form):
    return Topic(url, f"python-{uuid.uuid4().hex}", form)
