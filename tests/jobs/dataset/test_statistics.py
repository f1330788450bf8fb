from newsmill.jobs.dataset.statistics import word_counts
from newsmill.udfs.text.quality import measure_quality

TEXTS = ["Vláda dnes schválila rozpočet.\nSchodek je 250 miliard!", "Уряд – ухвалив, бюджет", "…"]


def test_words_are_counted_alike_with_and_without_measurements(spark):
    measured = [(text, len(text), (found := measure_quality(text)).words, found.symbol_ratio) for text in TEXTS]
    unmeasured = [(text, None, None, None) for text in (*TEXTS, None)]
    pages = spark.createDataFrame(
        [(number, *row) for number, row in enumerate(measured + unmeasured)],
        "id int, content string, content_length int, words int, symbol_ratio double",
    )
    assert [row.words for row in word_counts(pages).orderBy("id").collect()] == [8, 3, 0, 8, 3, 0, None]
