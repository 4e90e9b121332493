"""A PyTorch net in the lab: followed while it trains, and then looked into."""

import museviz as mv
from tests.labs.browsing import Visitor
from tests.learners.torch_nets import BATCH, learn, mlp, rearrange, rows, torch


def test_a_net_is_followed_while_it_trains_and_stays_after_a_crash(browser):
    model, (X, y) = mlp(2, 4, 300, 3), rows(40 * BATCH)
    watch, batches = mv.watch(model, rows(200, seed=1)), zip(X.split(BATCH), y.split(BATCH), strict=True)

    def train(steps):
        optimiser = torch.optim.Adam(model.parameters(), 0.01)
        for _, (x, labels) in zip(range(steps), batches, strict=False):
            watch.step(x, labels)
            learn(model, optimiser, x, labels)

    following = mv.labs.follow(watch, show=False)
    visitor = Visitor(browser, following.url.removesuffix("/stream"))
    page = visitor.page
    try:
        with following:
            page.goto(following.url)
            page.get_by_text("Waiting for the first batches.").wait_for()
            train(10)
            page.get_by_text("rows so far.").wait_for()
            with torch.no_grad():
                rearrange(model, 0, [0, 1, 2, 3, None, None])
            watch.because("The loss was <b>flat</b>.")
            train(10)
            raise KeyboardInterrupt
    except KeyboardInterrupt:
        page.get_by_text(f"{20 * BATCH} rows, ended.").wait_for()
    page.get_by_text("Layer 1 grew 2 units. The loss was <b>flat</b>.").wait_for()

    canvas = page.get_by_role("img", name="The network's layers and units")
    box = canvas.bounding_box()
    canvas.hover(position={"x": 0.7 * box["width"], "y": 0.45 * box["height"]})
    card = page.locator(".unit-card")
    card.get_by_text("Strongest weights in").wait_for()
    assert card.locator("h2").inner_text().startswith("Layer 2, unit ")

    page.get_by_role("tab", name="What if?").click()
    page.get_by_role("button", name="Pin").click()
    page.get_by_role("button", name="Unpin").wait_for()
    visitor.context.close()
    following.close()
    assert visitor.faults == []
