"""`compare` against what the browser's own `Intl` writes."""

from reticle_cdp.claims.amounts import Amount, agree, amounts_in, has_numerals

LOCALES = """en-US en-GB en-IN en-ZA en-CA de de-CH de-AT fr fr-CH fr-CA it it-CH es es-MX es-CL es-PY pt-BR pt-PT nl
sv nb da fi et lt pl cs hu ro bg ru uk el tr he ar ar-EG ar-MA fa ur hi bn mr ta th th-u-nu-thai vi id ms ja ko zh
zh-u-nu-hanidec zh-u-nu-fullwide sw am kk sl hr sr""".split()  # noqa: SIM905
WRITE = """%r.flatMap(locale => {
  const styles = [{}, {signDisplay: 'always'}];
  for (const currency of ['USD', 'EUR', 'CAD', 'BRL', 'CHF', 'JPY', 'KWD', 'XOF', 'INR', 'SEK', 'RUB', 'AED'])
    for (const currencyDisplay of ['symbol', 'narrowSymbol', 'code', 'name'])
      for (const currencySign of ['standard', 'accounting'])
        styles.push({style: 'currency', currency, currencyDisplay, currencySign});
  return styles.flatMap(style => {
    const format = new Intl.NumberFormat(locale, style), whole = !format.resolvedOptions().maximumFractionDigits;
    return (whole ? [-5, 1234, -1234567] : [-5, 1234.5, -1234567.25]).map(number => [format.format(number), number]);
  });
})"""


def compared(written, number):
    amounts = amounts_in(written)
    if len(amounts) == 1:
        return agree(amounts[0], Amount(number), 0)
    return None if has_numerals(written) else False


def test_every_form_is_read_rightly_or_not_at_all(person, site):
    forms = dict(person.open(site.page()).evaluate(WRITE % LOCALES))
    right = {written: compared(written, number) for written, number in forms.items()}
    assert [written for written, truth in right.items() if truth is False] == []
    assert [written for written, number in forms.items() if compared(written, -number)] == []
    assert [written for written, number in forms.items() if compared(written, number + 1)] == []
    assert sum(map(bool, right.values())) > 0.85 * len(forms)


def test_a_form_with_two_readings_is_never_blamed():
    assert [compared(*pair) for pair in [("1.234 €", 1234), ("$1.2K", 1249), ("1,2 Mio. €", 1.2)]] == [None] * 3
    assert [compared(*pair) for pair in [("1.234 €", 1235), ("$1.2K", 1400), ("$5", 5000)]] == [False] * 3
