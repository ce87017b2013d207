from bench.meanings import count


def test_paraphrases_match_and_unrelated_answers_seldom_do():
    found = count("test")
    assert found["paraphrase", "right"] >= 0.55 * 60
    assert found["paraphrase", "wrong"] <= 0.15 * 60
    assert found["unrelated", "none"] >= 0.85 * 40
