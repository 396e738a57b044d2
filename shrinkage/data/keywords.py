"""Case-folded English, Spanish and Chinese keywords that occur in cells and column names."""

import re


def _split_keywords(text: str) -> frozenset[str]:
    return frozenset(text.split("|"))


MISSING_MARKERS = _split_keywords(
    "|na|n/a|n.a.|n.a|nan|nat|null|<na>|(null)|\\n|missing|(blank)|no data|-|--|---|–|—|——|?|.|..|...|"
    "n/d|n.d.|s/d|s.d.|ns/nc|nulo|sin dato|sin datos|no disponible|(en blanco)|"
    "缺失|缺失值|空值|无数据|暂无数据|"
    "#n/a|#na|#n/d|#div/0!|#value!|#ref!|#name?|#num!|#null!|#spill!|#calc!|#error!|"
    "#¡div/0!|#¡valor!|#¡ref!|#¿nombre?|#¡num!|#¡nulo!"
)
# These mark a missing value in a numeric column, but are ordinary levels in a categorical one.
NUMERIC_MISSING_MARKERS = MISSING_MARKERS | _split_keywords(
    "none|nil|nd|unknown|not available|ninguno|ninguna|desconocido|desconocida|vacío|no aplica|"
    "无|暂无|未知|不详|空|缺|/|*"
)

DEFAULT_TARGET_NAMES = _split_keywords("target|y")
TRUE_KEYWORDS = _split_keywords("yes|y|true|t|sí|si|s|verdadero|v|是|有|真|1")
FALSE_KEYWORDS = _split_keywords("no|n|false|f|falso|否|无|没有|不是|假|0")
# Single letters are booleans only in these pairs: N and S also mean north and south, and F female.
BOOLEAN_LETTER_PAIRS = (_split_keywords("y|n"), _split_keywords("t|f"), _split_keywords("v|f"))

# Subset codes: 0 training, 1 validation, 2 test.
SUBSET_CODES = {
    **dict.fromkeys(_split_keywords("train|training|entrenamiento|训练|训练集"), 0),
    **dict.fromkeys(
        _split_keywords("validation|validate|valid|val|dev|validación|validacion|验证|验证集"), 1
    ),
    **dict.fromkeys(_split_keywords("test|testing|holdout|hold-out|prueba|测试|测试集"), 2),
}

# Labels of summary rows. The ambiguous ones can also be proper names, such as Max or Total Recall.
SUMMARY_LABEL = re.compile(
    r"((grand |sub-?)?total(s|es| general)?|sub-?total\b.*|suma?|合计|总计|小计|总和|汇总|mean|average|avg|"
    r"mediana?|std|stdev|promedio|mínimo|máximo|desviación.*|平均值?|均值|中位数|标准差|最[大小]值):?"
)
AMBIGUOUS_SUMMARY_LABEL = re.compile(
    r"(min|max|media|sd|count|overall|(total|all|todos)\b.*|.* total|.+[合总小]计):?"
)
# Names of identifier columns. The ambiguous ones can also name a measurement, such as NO or index.
IDENTIFIER_NAME = re.compile(
    r"(.*[ _.])?id|id[ _.].*|idx|obs\.?|row ?(names?|number)?|#|unnamed: \d+|[序行学]号|.*编号"
)
AMBIGUOUS_IDENTIFIER_NAME = re.compile(
    r"index|observation|n\.?r?[o°]\.?|n[uú]m(ero|ber)?\.?|[ií]ndice|fila|cas[eo]|c[oó]digo"
)
MIN_YEAR, MAX_YEAR = 1700, 2199  # integers in this range may be calendar years

_MONTH_NAMES = (
    "jan january ene enero|feb february febrero|mar march marzo|apr april abr abril|may mayo|jun june junio|"
    "jul july julio|aug august ago agosto|sep sept september septiembre|oct october octubre|"
    "nov november noviembre|dec december dic diciembre"
)
MONTH_NUMBERS = {
    name: month for month, names in enumerate(_MONTH_NAMES.split("|"), 1) for name in names.split()
}
