import asyncio
import random

import pytest

from reticle_cdp.engine.contexts import Allowance


@pytest.mark.parametrize("seed", range(20))
def test_flows_of_any_size_all_run_and_only_a_lone_one_passes_the_cap(seed):
    chance, held = random.Random(seed), []
    most = chance.randint(1, 4)

    async def use(allowance, count):
        give_back = await allowance.take(count, is_flow=True)
        held.append(count)
        try:
            assert sum(held) <= most or held == [count]
            for _ in range(chance.randint(1, 5)):
                await asyncio.sleep(0)
        finally:
            held.remove(count)
            give_back()

    async def suite():
        allowance = Allowance(most)
        tasks = [asyncio.create_task(use(allowance, chance.randint(1, 5))) for _ in range(20)]
        await asyncio.sleep(0)
        cancelled = chance.sample(tasks, 5)
        for task in cancelled:
            task.cancel()
        await asyncio.wait_for(asyncio.gather(*(task for task in tasks if task not in cancelled)), 10)
        await asyncio.wait(cancelled)
        assert allowance.has_spare

    asyncio.run(suite())
