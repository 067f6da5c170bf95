"""RL steps of TRL's GRPOTrainer, on the prompts that our side ran. It runs in the peer's environment."""

from tempfile import TemporaryDirectory
from typing import Any

import datasets
import peft
import torch
import transformers
import trl
from PIL import Image

from harness.meter import Meter
from harness.sides import Record, serve

EVERY_LANGUAGE_PROJECTION = r".*(text|language)_model.*_proj"


class MarkSteps(transformers.TrainerCallback):
    def __init__(self, meter: Meter) -> None:
        self._meter = meter

    def on_train_begin(self, *_: Any, **__: Any) -> None:
        self._meter.mark()

    def on_step_end(self, *_: Any, **__: Any) -> None:
        self._meter.mark()


def load_processor(folder: str, side: int) -> Any:
    processor = transformers.AutoProcessor.from_pretrained(folder)
    if hasattr(processor.image_processor, "do_image_splitting"):
        # SmolVLM's default would enlarge each picture and cut it into as many as 17.
        processor.image_processor.do_image_splitting = False
        processor.image_processor.size = transformers.image_utils.SizeDict(longest_edge=side)
    return processor


def dataset(prompts: list[tuple[list[str], str, str]]) -> Any:
    return datasets.Dataset.from_list(
        [
            {
                "prompt": [{"role": "system", "content": instruction}, {"role": "user", "content": text}],
                "images": [Image.open(picture) for picture in pictures],
            }
            for pictures, text, instruction in prompts
        ]
    )


def measure(job: Record) -> Record:
    model, rollouts = job["model"], job["rollouts"]
    processor = load_processor(model["name"], job["picture_size"])
    lengths: set[int] = set()

    def alternating_reward(completion_ids: list[list[int]], **_: Any) -> list[float]:
        lengths.update(map(len, completion_ids))
        return [number % 2 for number in range(len(completion_ids))]

    torch.backends.cuda.enable_cudnn_sdp(False)  # as on our side: it compiles anew for each length
    meter = Meter(model["device"])
    with TemporaryDirectory() as scratch:
        config = trl.GRPOConfig(
            output_dir=scratch,
            use_cpu=model["device"] == "cpu",
            bf16=model["dtype"] == "bfloat16",
            # On a GPU, transformers would download kernels from the hub.
            model_init_kwargs={"dtype": model["dtype"], "use_kernels": False},
            max_steps=job["warm_up"] + job["steps"],
            learning_rate=job["learning_rate"],
            per_device_train_batch_size=job["micro_batch"] * rollouts,
            gradient_accumulation_steps=job["prompts"] // job["micro_batch"],
            num_generations=rollouts,
            max_completion_length=job["tokens"],
            generation_kwargs={"min_new_tokens": job["tokens"]},
            # Its fastest settings for this loss: no reference model, and no layer run twice.
            loss_type="dapo",
            epsilon_high=0.28,
            beta=0.0,
            activation_checkpointing=False,
            save_strategy="no",
            report_to="none",
        )
        trainer = trl.GRPOTrainer(
            model=model["name"],
            reward_funcs=alternating_reward,
            args=config,
            train_dataset=dataset(job["questions"]),
            processing_class=processor,
            peft_config=peft.LoraConfig(
                r=job["rank"], lora_alpha=2 * job["rank"], target_modules=EVERY_LANGUAGE_PROJECTION
            ),
            callbacks=[MarkSteps(meter)],
        )
        trainer.train()
    assert lengths == {job["tokens"]}
    every_rollout = config.max_steps * job["prompts"] * rollouts
    return meter.cost(job["warm_up"]) | {
        "version": trl.__version__,
        "prompt_tokens": round(trainer.state.num_input_tokens_seen / every_rollout) - job["tokens"],
        "trained_weights": trainer.model.get_nb_trainable_parameters()[0],
    }


if __name__ == "__main__":
    serve(measure)
