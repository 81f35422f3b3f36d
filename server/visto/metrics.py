"""What this process counts. What the database knows is counted when it is asked for."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

REGISTRY = CollectorRegistry()  # Not the global one, which belongs to an app that mounts Visto.
ProcessCollector(registry=REGISTRY)

_SECONDS = (0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 60)

SOCKETS = Gauge("visto_sockets", "Open visitor sockets.", ["agent"], registry=REGISTRY)
TURNS = Histogram("visto_turn_seconds", "Turns taken.", ["agent"], registry=REGISTRY, buckets=_SECONDS)
MODEL_FAILURES = Counter(
    "visto_model_failures", "Turns in which the model did not answer.", ["agent"], registry=REGISTRY
)
CALLS = Histogram(
    "visto_call_seconds", "Approved calls sent.", ["agent"], registry=REGISTRY, buckets=_SECONDS
)
STEPS = Counter("visto_approval_steps", "Audited steps of requests.", ["agent", "event"], registry=REGISTRY)
