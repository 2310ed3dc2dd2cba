"""A file of each layout, with its traps. All names and numbers are made up."""

import pytest

from upline.errors import InputError
from upline.loaders.layouts import built_in

CARD, ACCOUNT = "6222020000000000011", "100000000011"
POLICE = f"""账户交易明细
交易卡号,交易账号,账户开户名称,开户人证件号码,交易时间,交易金额,交易余额,收付标志,交易对手账卡号,对手户名,对手身份证号,对手开户银行,现金标志,交易是否成功,交易币种,交易流水号,摘要说明,查询反馈结果原因
{CARD}\t,{ACCOUNT}\t,甲,110101000000000011,20240105093000,500.00,1500.00,进,6222020000000000022,乙,110101000000000022,某银行,转账,01,人民币元,A1,货款,
,{ACCOUNT},甲,110101000000000011,2024-01-05-10.00.00.250000,100.00,1400.00,借 Dr,,,,,现金,成功,156,A2,取款,
{CARD},{ACCOUNT},甲,110101000000000011,202401061100,70.00,1400.00,出,6222020000000000022,乙,,,转账,0,RMB,A3,,
{CARD},{ACCOUNT},甲,110101000000000011,2024010712000000,40.00,1360.00,出,6222020000000000033,丙,,,转账,1,CNY,A4,,
{CARD},{ACCOUNT},甲,110101000000000011,2024-01-07 12:01:00,-40.00,1400.00,出,,,,,转账,1,CNY,A4,冲正,
{CARD},{ACCOUNT},甲,110101000000000011,2024-01-08 08:00:00,25.00,1375.00,,6222020000000000033,丙,,,转账,是,CNY,A5,,
6222020000000000099,,,,,,,,,,,,,,,,,无记录
"""
TENPAY = """用户ID\t交易单号\t大单号\t用户侧账号名称\t借贷类型\t交易业务类型\t交易用途类型\t交易时间\t交易金额(分)\t账户余额(分)\t用户银行卡号\t用户侧银行名称\t用户侧网银联单号\t网联/银联\t第三方账户名称\t对手方ID\t对手侧账户名称\t对手方银行卡号\t对手侧银行名称\t对手侧网银联单号\t网联/银联\t第三方账户名称\t对手方接收时间\t对手方接收金额(分)\t备注1\t备注2
wx_one\t1001\t\t甲\t入\t\t转账\t2024-01-05 09:00:00\t12345\t12345\t\t\t\t\t\twx_two\t乙\t\t\t\t\t\t\t\t红包\t
wx_one\t1002\t\t甲\t出\t\t提现\t2024-01-06 09:00:00\t45\t12300\t\t\t\t\t\t\t甲\t6222020000000000011\t某银行\t\t\t\t\t\t\t
"""
PAYMENT_COMPANY = """查询账号,付款方支付帐号,收款方支付帐号,支付机构内部订单号,交易时间,借贷标志,交易金额,交易余额,付款方银行卡号,收款方银行卡号,交易类型,收款方的商户名称,备注
pay1,pay2,pay1,N1,2024-01-05 09:00:00,贷,80.00,80.00,,,转账,,
pay1,pay1,shop9,N2,2024-01-06 09:00:00,借,30.00,50.00,,,消费,某商店,
pay1,pay1,,N3,2024-01-07 09:00:00,,20.00,30.00,,6222020000000000011,提现,,
"""
ALIPAY = """导出信息：
姓名：甲
支付宝账户：Jia@Example.com
起始时间：[2024-01-01 00:00:00]    终止时间：[2024-01-31 23:59:59]
共5笔记录
交易时间    ,交易分类,交易对方  ,对方账号,商品说明,收/支  ,金额  ,收/付款方式,交易状态,交易订单号,商家订单号,备注,
2024-01-09 10:00:00 ,转账,乙   ,yi***@example.com,转账,收入  ,88.00 ,余额,交易成功,901\t,\t,,
2024-01-08 10:00:00 ,购物,某店 ,/,书,支出,12.50,余额,交易成功,902\t,\t,,
2024-01-07 10:00:00 ,购物,某店 ,/,笔,支出,3.00,余额,交易关闭,903\t,\t,,
2024-01-06 10:00:00 ,理财,余额宝,/,转入,不计收支,50.00,余额,交易成功,904\t,\t,,
"""
WECHAT = """微信支付账单明细,,,,,,,,,,
微信昵称：[小甲],,,,,,,,,,
交易时间,交易类型,交易对方,商品,收/支,金额(元),支付方式,当前状态,交易单号,商户单号,备注
2024-01-05 09:00:00,转账,"13800000000",/,支出,¥20.00,零钱,朋友已收钱,"77"\t,/,/
2024-01-05 09:00:00,转账,13800000000,/,支出,¥20.00,零钱,朋友已收钱,77,/,/
2024-01-06 09:00:00,零钱提现,/,/,/,"¥1,000.00",零钱,提现已到账,78,/,/
"""
A, B = "0x" + "aB" * 20, "0x" + "cd" * 20
ETHERSCAN = f""""Txhash","Blockno","UnixTimestamp","DateTime (UTC)","From","To","ContractAddress","Value_IN(ETH)","Value_OUT(ETH)","CurrentValue @ $2000/Eth","TxnFee(ETH)","TxnFee(USD)","Historical $Price/Eth","Status","ErrCode","Method"
"0x01","1","1704445200","2024-01-05 09:00:00","{A}","{B}","","12.345678901234567891","0","1","0.1","1","1","","","Transfer"
"0x02","2","1704445201","2024-01-05 09:00:01","{B}","","{A}","0","2","1","0.1","1","1","","","Create"
"0x03","3","1704445202","2024-01-05 09:00:02","{B}","{A}","","0","5","1","0.1","1","1","Error(0)","Out of gas","Transfer"
"""
TOKENS = f"""Transaction Hash,Blockno,UnixTimestamp,DateTime (UTC),From,To,TokenValue,USDValueDayOfTx,ContractAddress,TokenName,TokenSymbol
0x01,1,1704445200,2024-01-05 09:00:00,{A},{B},"1,500",$1500,0xee,Tether USD,USDT
0x01,1,1704445200,2024-01-05 09:00:00,{A},{B},"1,500",$1500,0xee,Tether USD,USDT
"""
AMLWORLD = """Timestamp,From Bank,Account,To Bank,Account,Amount Received,Receiving Currency,Amount Paid,Payment Currency,Payment Format,Is Laundering
2022/09/01 00:20,010,80012E340,020,80012E340,9.00,Euro,10.00,US Dollar,ACH,0
"""
DEBITS_AND_CREDITS = """Account number: 55501234
Date,Description,Paid out,Paid in,Balance
14/01/2024,Closing balance,,,85.00
13/01/2024,SHOP,5.00,,85.00
13/01/2024,CASH WITHDRAWAL,10.00,,90.00
02/01/2024,WAGES,,100.00,100.00
"""
SPLIT_TIME = "交易日期,交易时间,摘要,交易金额,余额,对手信息\n20240105,93005,转存,+10.00,10.00,乙\n20240106,,还款,-4.00,6.00,7700112233\n"

a, b = A.lower(), B
EXPECTED = {
    "chinese-bank-return": (
        POLICE.encode("gb18030"),
        [(ACCOUNT, f"{ACCOUNT}:cash", "100"), (ACCOUNT, "6222020000000000033", "25"), ("6222020000000000022", ACCOUNT, "500")],
        {"CNY": "625"},
    ),
    "tenpay-return": (TENPAY, [("wx_one", CARD, "0.45"), ("wx_two", "wx_one", "123.45")], {"CNY": "123.9"}),
    "payment-company-return": (
        PAYMENT_COMPANY, [("pay1", CARD, "20"), ("pay1", "shop9", "30"), ("pay2", "pay1", "80")], {"CNY": "130"},
    ),
    "alipay-bill": (
        ALIPAY.encode("gbk"),
        [
            ("jia@example.com", "jia@example.com:unnamed:某店", "12.5"),
            ("jia@example.com:masked:yi***@example.com:乙", "jia@example.com", "88"),
        ],
        {"CNY": "100.5"},
    ),
    "etherscan": (ETHERSCAN, [(a, b, "12.345678901"), (b, a, "2")], {"ETH": "14.345678901"}),
    "etherscan tokens": (TOKENS, [(a, b, "1500")] * 2, {"USDT": "3000"}),
    "amlworld": (AMLWORLD, [("010/80012E340", "020/80012E340", "10")], {"USD": "10"}),
    "generic-english": (
        DEBITS_AND_CREDITS,
        [("55501234", "55501234:cash", "10"), ("55501234", "55501234:unnamed", "5"), ("55501234:unnamed", "55501234", "100")],
        {"": "115"},
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", EXPECTED)
def test_each_layout_is_recognised_and_read(read, name):
    content, flows, totals = EXPECTED[name]
    found = read(content)
    assert found.exhibit.layout == name.split()[0]
    assert (found.flows, found.totals) == (flows, totals)
    assert not found.outcomes["rejected"]
    assert not found.exhibit.breaks


def test_every_layout_has_a_fixture():
    elsewhere = {"wechat-bill", "generic-chinese", "bank-message"}
    assert {layout.name for layout in built_in()} == {name.split()[0] for name in EXPECTED} | elsewhere


def test_a_police_return_keeps_what_people_search_by(read):
    found = read(POLICE)
    holder, other = found.accounts[ACCOUNT], found.accounts["6222020000000000022"]
    assert (holder["name"], holder["id_number"], holder["aliases"]) == ("甲", "110101000000000011", [CARD])
    assert (holder["has_statement"], other["has_statement"]) == (True, False)
    assert (other["name"], other["id_number"], other["bank"]) == ("乙", "110101000000000022", "某银行")
    first = found.transfers[0]
    assert (first["memo"], first["reference"], first["target_balance"]) == ("货款", "A1", 1500)
    assert found.times[1] == "2024-01-05 10:00:00.250000"
    assert sorted(found.reasons("excluded")) == [5, 6, 7, 9]


def test_a_bill_is_checked_against_what_it_states(read):
    found = read(ALIPAY)
    assert found.exhibit.warnings == ["it states 5 rows, but holds 4"]
    assert str(found.accounts["jia@example.com"]["statement_to"]) == "2024-01-31"


def test_a_nickname_is_no_account_number(read):
    found = read(WECHAT, values={"account": "wx_one"})
    assert found.exhibit.layout == "wechat-bill"
    assert found.flows == [("wx_one", "wx_one:unnamed:13800000000", "20")] * 2
    assert "--account" in read(WECHAT).exhibit.warnings[0]


def test_a_split_time_gets_its_leading_zero_back(read):
    found = read(SPLIT_TIME, values={"account": "88001122"})
    assert found.exhibit.layout == "generic-chinese"
    assert found.times == ["2024-01-05 09:30:05", "2024-01-06 00:00:00"]
    assert found.flows == [("88001122", "7700112233", "4"), ("88001122:unnamed:乙", "88001122", "10")]


UNKNOWN = "TXN,ACCOUNT_ID,KIND,TXN_AMOUNT,RUN_DATE\n1,0,CASH-OUT,9.5,1\n2,0,CASH-IN,20,3\n"


def test_an_unknown_layout_gets_a_proposal_that_works_and_can_be_saved(read, tmp_path):
    (refusal,) = read(UNKNOWN).reader.refusals
    assert "--map direction=KIND" in refusal.reason
    assert "--time-format" in read(UNKNOWN, columns=refusal.proposal).refusal
    mapped = read(UNKNOWN, columns=refusal.proposal, time_format="days")
    assert mapped.flows == [("0", "0:cash", "9.5"), ("0:cash", "0", "20")]
    (tmp_path / "mine.toml").write_text(mapped.reader.headers[1].as_layout().to_toml(), encoding="utf-8")
    assert read(UNKNOWN, layout=tmp_path / "mine.toml").transfers == mapped.transfers


def test_a_users_layout_brings_its_own_words(read, tmp_path):
    (tmp_path / "bank.toml").write_text(
        'date_order = "day-first"\n[columns]\naccount = "Konto"\ndate = "Tag"\namount = "Betrag"\ndirection = "SH"\n'
        '[words]\nin = "H"\nout = "S"\n[values]\ncurrency = "EUR"\n'
    )
    found = read("Konto;Tag;Betrag;SH\n123456;01.02.2024;1,50;S\n", layout=tmp_path / "bank.toml")
    assert (found.flows, found.totals) == ([("123456", "123456:unnamed", "1.5")], {"EUR": "1.5"})


@pytest.mark.parametrize(
    "toml", ['[columns]\nammount = "x"', "colour = 1", "[columns", "[stated]\nrows = 'x'"]
)
def test_a_faulty_layout_is_named(read, tmp_path, toml):
    (tmp_path / "bad.toml").write_text(toml)
    with pytest.raises(InputError, match=r"bad\.toml can't be used"):
        read(UNKNOWN, layout=tmp_path / "bad.toml")


def test_a_mapped_column_must_exist(read):
    text = "source,target,amount,timestamp\nA,B,1,2024-01-01\n"
    assert 'no column "Zweck"' in read(text, columns={"memo": "Zweck"}).refusal
