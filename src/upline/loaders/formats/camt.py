"""ISO 20022 statements (camt.053, and the alike camt.052 and camt.054), of any version."""

import io
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from upline.errors import InputError
from upline.loaders.formats.entries import Entry, Statement, sheets_of
from upline.loaders.formats.sheet import Sheet

MAX_CHARACTERS = 256 * 2**20
MAX_DEPTH = 64


def read_camt(text: str) -> list[Sheet]:
    if "<html" in text[:2000].lower() or "<table" in text[:2000].lower():
        raise InputError("it is a web page. Open it in a spreadsheet, and save it as xlsx.")
    statements = [node for node in _parse(text).iter() if node.tag in ("Stmt", "Rpt", "Ntfctn")]
    if not statements:
        raise InputError("it is XML, but not a camt.053 statement. Ask for camt.053, CSV or xlsx.")
    return sheets_of(map(_statement, statements))


def _parse(text: str) -> Element:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"it is more than {MAX_CHARACTERS >> 20} MB of XML. Ask for shorter periods.")
    depth = 0
    try:
        for event, node in iterparse(io.StringIO(text.lstrip()), ("start", "end"), forbid_dtd=True):
            depth += 1 if event == "start" else -1
            node.tag = node.tag.rpartition("}")[2]
            if depth > MAX_DEPTH:
                raise InputError(f"its XML nests more than {MAX_DEPTH} deep, which no statement does.")
    except DefusedXmlException as error:
        raise InputError("its XML declares a document type or entities, which no statement does.") from error
    except ParseError as error:
        raise InputError(f"its XML is damaged ({error}). Ask for another copy.") from error
    return node


def _text(node: Element, *paths: str) -> str | None:
    """The first of these paths that holds text."""
    return next(filter(None, ((node.findtext(path) or "").strip() for path in paths)), None)


def _number(node: Element, account: str) -> str | None:
    return _text(node, f"{account}/Id/IBAN", f"{account}/Id/Othr/Id")


def _signed(node: Element, amount: str | None, indicator: str | None = None) -> Decimal:
    side = _text(node, "CdtDbtInd") or indicator
    try:
        size = Decimal(amount or "")
    except InvalidOperation:
        size = Decimal("NaN")
    if side not in ("CRDT", "DBIT") or not size.is_finite() or size.adjusted() > 30:
        raise InputError(f'an entry has the amount "{amount}" and the side "{side}". Ask for another copy.')
    return size.copy_negate() if side == "DBIT" else size


def _statement(node: Element) -> Statement:
    balances = {_text(balance, "Tp/CdOrPrtry/Cd"): balance for balance in node.findall("Bal")}
    ends = [balances.get("OPBD", balances.get("PRCD")), balances.get("CLBD")]
    opening, closing = (None if end is None else _signed(end, _text(end, "Amt")) for end in ends)
    dates = [_text(end, "Dt/Dt", "Dt/DtTm") for end in ends if end is not None]
    return Statement(
        id=_text(node, "Id") or "",
        account=_number(node, "Acct") or "",
        holder=_text(node, "Acct/Ownr/Nm", "Acct/Nm"),
        bank=_text(node, "Acct/Svcr/FinInstnId/Nm", "Acct/Svcr/FinInstnId/BIC", "Acct/Svcr/FinInstnId/BICFI"),
        opening=opening,
        closing=closing,
        dates=[date[:10] for date in dates if date],
        entries=[part for entry in node.findall("Ntry") for part in _parts(entry)],
    )


def _parts(node: Element) -> Iterator[Entry]:
    """A batch splits into its parts, and what the parts leave of the entry is a fee."""
    amount, date = node.find("Amt"), _text(node, "BookgDt/Dt", "ValDt/Dt")
    whole = Entry(
        booked=_text(node, "BookgDt/DtTm") or (date and date[:10]) or _text(node, "ValDt/DtTm"),
        amount=_signed(node, _text(node, "Amt")),
        currency=None if amount is None else amount.get("Ccy"),
        status=_text(node, "Sts", "Sts/Cd") or "BOOK",
        reference=_text(node, "AcctSvcrRef", "NtryRef"),
        details=_joined("reversal" if _is_reversal(node) else None, _text(node, "AddtlNtryInf")),
    )
    details = node.findall("NtryDtls/TxDtls")
    amounts = [_part_amount(detail, whole.currency) for detail in details]
    if not details or None in amounts:
        yield _with_details(whole, details[0], node) if len(details) == 1 else whole
        return
    side = _text(node, "CdtDbtInd")
    parts = [
        _with_details(replace(whole, amount=_signed(detail, part, side)), detail, node)
        for detail, part in zip(details, amounts, strict=True)
    ]
    yield from parts
    if rest := whole.amount - sum(part.amount for part in parts):
        yield replace(whole, amount=rest, details="fee: the entry less its details")


def _is_reversal(entry: Element) -> bool:
    return _text(entry, "RvslInd") in ("true", "1")


def _part_amount(detail: Element, currency: str | None) -> str | None:
    found = [detail.find(path) for path in ("AmtDtls/TxAmt/Amt", "Amt", "AmtDtls/InstdAmt/Amt")]
    return next(
        (amount.text for amount in found if amount is not None and amount.get("Ccy") == currency), None
    )


def _with_details(entry: Entry, detail: Element, whole: Element) -> Entry:
    # A reversal keeps the parties of the payment that it undoes.
    other = "Cdtr" if entry.amount.is_signed() != _is_reversal(whole) else "Dbtr"
    reference = _text(detail, "Refs/AcctSvcrRef") or entry.reference or _text(detail, "Refs/EndToEndId")
    remittance = [line.text for line in detail.findall("RmtInf/Ustrd")]
    agent = f"RltdAgts/{other}Agt/FinInstnId"
    return replace(
        entry,
        account=_number(detail, f"RltdPties/{other}Acct"),
        name=_text(detail, f"RltdPties/{other}/Nm", f"RltdPties/{other}/Pty/Nm"),
        bank=_text(detail, f"{agent}/BIC", f"{agent}/BICFI"),
        reference=None if reference == "NOTPROVIDED" else reference,
        details=_joined(entry.details, *remittance, _text(detail, "AddtlTxInf")),
    )


def _joined(*texts: str | None) -> str | None:
    return " ".join(text.strip() for text in texts if text) or None
