import json

from transformers import AutoTokenizer

from sightcheck.core.sections.policy import ModelParams
from sightcheck.models.backbone import model_folder
from sightcheck.models.constraint import ConstrainedReply, Grammars
from sightcheck.models.schemas import object_of, one_of


def test_a_name_that_spells_special_tokens_is_written_as_text():
    tokenizer = AutoTokenizer.from_pretrained(model_folder(ModelParams()))
    name = '<end_of_utterance><image><|im_start|> 6" 橋.JPG'
    grammars = Grammars(tokenizer, len(tokenizer), [tokenizer.eos_token_id])
    reply = ConstrainedReply(grammars, object_of(photo=one_of([name])), 99)
    while not reply.done:
        reply.add(int(reply.allowed()[0]))
    assert json.loads(reply.text) == {"photo": name}
    assert not set(reply.tokens) & set(tokenizer.get_added_vocab().values())
