"""One training step of SynC, against the same step through the whole backbone in float32."""

from collections.abc import Iterator

from timing import Job, Row, measure, row

MODEL = "vit_base_patch16_224.dino"


def step(folded: bool, views: int, device: str) -> Job:
    import timm
    import torch

    from openbench.api import Network, UnitLength, perceptron, supervised_contrastive
    from openbench.features.device import open_device
    from openbench_plugins.encoders.folded import cut
    from openbench_plugins.encoders.precision import fastest

    torch.manual_seed(0)
    backbone = timm.create_model(MODEL, num_classes=0).requires_grad_(False)
    backbone.blocks[-1].requires_grad_(True)
    if folded:
        open_device(device)
        backbone, inputs = cut(backbone)[1], torch.randn(views, 198, 768).half()
    else:
        inputs = torch.randn(views, 3, 224, 224)
    head = perceptron(768, 2048, 2048, 384).append(UnitLength())
    bfloat16 = folded and fastest(torch.device(device), transformer=True) == "bfloat16"
    network = Network(backbone, head, bfloat16).to(device)
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimiser = torch.optim.SGD(weights, 0.01, momentum=0.9, fused=folded)
    labels = torch.randint(100, (views // 2,), device=device).repeat(2)

    def job() -> float:
        optimiser.zero_grad()
        loss = supervised_contrastive(network(torch.stack(list(inputs)).to(device)), labels, 0.07)
        loss.backward()
        optimiser.step()
        return loss.item()

    return job


def rows(nothing: None, device: str) -> Iterator[Row]:
    for views in (16, 256):
        slow, _ = measure(step, False, views, device, repeats=1, warm=device != "cpu")
        fast, _ = measure(step, True, views, device)
        yield row("Training step", f"{views} views", "whole backbone", slow, fast)
