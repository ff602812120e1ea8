"""A service's Prometheus page, as a scraper reads it."""

from prometheus_client.parser import text_string_to_metric_families


async def metric(rig, source, name, **labels):
    """Of one replica or all of a service's, summed over the labels that are not given."""
    total = 0
    for replica in rig.stack.replicas(source) if isinstance(source, str) else [source]:
        async with rig.session.get(f"{replica.metrics_url}/metrics") as page:
            families = text_string_to_metric_families(await page.text())
        total += sum(
            sample.value
            for family in families
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )
    return total


async def holder_in(rig):
    """The generator that holds the one block in flight."""
    generators = rig.stack.replicas("block-generator")
    (holder,) = [each for each in generators if await metric(rig, each, "paceline_blocks_held")]
    return holder
