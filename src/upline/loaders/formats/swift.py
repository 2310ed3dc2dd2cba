"""SWIFT MT940 statements."""

import logging
import re
from decimal import Decimal
from typing import Any

import mt940

from upline.errors import InputError
from upline.loaders.formats.entries import Entry, Statement, sheets_of
from upline.loaders.formats.sheet import Sheet

_DETAILS = ("posting_text", "purpose", "end_to_end_reference", "transaction_details", "extra_details")
# It would print its own patterns beside our message.
logging.getLogger("mt940").addHandler(logging.NullHandler())


def read_mt940(text: str) -> list[Sheet]:
    # The library keeps one account and one pair of balances, so it gets one message at a time.
    messages = [part for part in re.split(r"(?m)^(?=:20:)", text) if ":25:" in part]
    return sheets_of(map(_statement, messages))


def _statement(message: str) -> Statement:
    # Without `reversal_sign`, a reversed credit would count as money in.
    options = mt940.Options(
        reversal_sign=True, applicant_iban=True, merge_keeps_values=True, unbounded_details=True
    )
    parsed = mt940.models.Transactions(options=options)
    try:
        parsed.parse(message)
    except (RuntimeError, ValueError, ArithmeticError) as error:
        raise InputError("it is an MT940 file with a damaged field. Ask for another copy.") from error
    opening, closing = (_balance(parsed.data, end) for end in ("opening", "closing"))
    bank, _, account = parsed.data.get("account_identification", "").strip().rpartition("/")
    return Statement(
        id=parsed.data.get("transaction_reference", ""),
        # A national number is unique only within its bank.
        account=f"{bank}/{account}" if bank.isdigit() else re.sub(r"(?<=\d) ?[A-Z]{3}$", "", account),
        bank=bank or None,
        opening=opening and opening.amount.amount,
        closing=closing and closing.amount.amount,
        dates=[end.date.isoformat() for end in (opening, closing) if end],
        entries=[_entry(transaction.data) for transaction in parsed],
    )


def _balance(data: dict[str, Any], end: str) -> Any:
    return next(
        filter(None, (data.get(f"{kind}{end}_balance") for kind in ("final_", "intermediate_", ""))), None
    )


def _entry(data: dict[str, Any]) -> Entry:
    account, bank = data.get("applicant_iban"), data.get("applicant_bin")
    details = [data.get(key) for key in _DETAILS]
    references = [data.get(key) for key in ("bank_reference", "customer_reference")]
    return Entry(
        booked=(data.get("guessed_entry_date") or data["date"]).isoformat(),
        amount=Decimal(data["amount"].amount),
        currency=data["amount"].currency,
        account=f"{bank}/{account}" if account and account.isdigit() and bank else account,
        name=data.get("applicant_name"),
        bank=bank,
        reference=next((text for text in references if text and text != "NONREF"), None),
        details=" ".join(filter(None, ["reversal" if data["status"].startswith("R") else None, *details])),
    )
