import json
import sys
from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandError, CommandParser
from pydantic import ValidationError

from conversations import turns
from conversations.events import Finished, TextAdded, TextReset
from conversations.identity import Sender, is_buyer_id
from conversations.intake import ChatRequest, accept_message
from tools.management.base import ShopCommand
from tools.models import Shop
from tools.validation import describe


class Command(ShopCommand):
    help = "Ask the agent one question, or chat with it until end of input."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--buyer", default="", help="the buyer's id; a guest if left out")
        parser.add_argument("--question")
        parser.add_argument("--session", help="carry on with this session")
        parser.add_argument("--json", action="store_true", help="print the reply as the API does")

    def handle(self, *, buyer: str, question: str | None, **options: Any) -> None:
        if buyer and not is_buyer_id(buyer):
            raise CommandError("--buyer takes 1 to 128 printable characters.")
        if options["json"] and question is None:
            raise CommandError("--json needs --question.")
        session_id = options["session"]
        for text in self.typed_lines() if question is None else [question]:
            try:
                request = ChatRequest(question=text, session_id=session_id)
            except ValidationError as error:
                raise CommandError(describe(error)) from error
            turn = accept_message(shop=Shop.live(), sender=Sender(buyer), request=request)
            session_id = turn.session.public_id
            if options["json"]:
                self.stdout.write(json.dumps(turns.finish(turn), ensure_ascii=False))
                continue
            for event in turns.run_turn(turn, stream=True):
                if isinstance(event, TextAdded):
                    self.stdout.write(event.delta, ending="")
                    self.stdout.flush()
                elif isinstance(event, TextReset | Finished):
                    self.stdout.write("\n")

    def typed_lines(self) -> Iterator[str]:
        while True:
            try:
                line = input("> " if sys.stdin.isatty() else "")
            except (EOFError, KeyboardInterrupt):
                return
            if line.strip():
                yield line
