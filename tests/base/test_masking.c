#include "support/test.h"

#include "base/secrets.h"

/* Each argument ends at a |. */
static char *mask_arguments(const char *line)
{
    struct wm_strings words = {0}, masked = {0};
    char *copy = wm_strdup(line);
    for (char *rest = copy; rest;)
        wm_strings_add(&words, strsep(&rest, "|"));
    wm_strings_take(&words, NULL);
    wm_mask_words(words.items, &masked);
    char *joined = wm_strings_join(&masked, "|");
    wm_strings_clear(&words);
    wm_strings_clear(&masked);
    free(copy);
    return joined;
}

/* What stands between < and > must become ***, and the rest must stay. */
static void assert_masks(char *(*mask)(const char *), const char *marked)
{
    char given[512], expected[512], *in = given, *out = expected;
    for (bool is_secret = false; *marked; marked++) {
        if (*marked == '<')
            out = stpcpy(out, "***");
        if (*marked == '<' || *marked == '>') {
            is_secret = *marked == '<';
            continue;
        }
        *in++ = *marked;
        if (!is_secret)
            *out++ = *marked;
    }
    *in = *out = 0;
    char *once = mask(given), *twice = mask(expected);
    assert_string_equal(once, expected);
    assert_string_equal(twice, expected);
    free(once);
    free(twice);
}

static void secrets_are_masked_in_lines_and_in_arguments(void **state)
{
    (void)state;
    static const char *const lines[] = {
        "app|--hf-token=<a>|--password|<-b1>|--api_key|<123>|-token|<d>|--lr|3",
        "env|HF_TOKEN=<a>|PGPASSWORD=<b>|AWS_SECRET_ACCESS_KEY=<c/d+e=>|HF_TOKEN_WRITE=<f>|A=b",
        "app|wandb.api_key=<a>|+authToken=<b>|--env=DB_PASS=<c>|--export=ALL,KEY2=<d>",
        "app|https://me:<p@ss>@host/a@b|postgres://me:<a/b#c>@host/db|redis://:<a>@host:1",
        "app|git+https://<token>@host/a|ssh://git@host/a|http://host:80/a@b|me:<a>@proxy:80",
        "app|https://host/a?x=1&sig=<a>&access_token=<b>&y=2|--slack-webhook|<https://host/a>",
        "curl|-H|Authorization: Bearer <a>|-H|X-Api-Key: <b>|-u|me:<c>|--url|x",
        "app|{\"api_key\": \"<a b>\", \"lr\": 1, \"password\":\"<a\\\"b>\"}",
        "app|-t|<hf_MadeUpMadeUpMadeUpMadeUp>|x=<ghp_MadeUpMadeUpMadeUp>|hf_llama_finetune_run.py",
        "sh|-c|TOKEN=<a> wandb login <0123456789abcdef0123> && mkdir -p out",
        "sshpass|-p|<a>|mysql|-p<b>",
        "python|-c|login(token='<a b>'); password = \"<c>\"",
        "app|--max-tokens|512|--tokenizer|gpt2|--max_new_tokens=4k|TOKENIZERS_PARALLELISM=false",
        "app|--num-key-value-heads|8|--token-file|t.txt|--pin-memory|data|--monkey|a|--author=b",
        "app|--use-auth-token|--lr|1|--auth|-v|TOKEN=|x|-m|per_token=a/b|--passes|auto",
        "docker|run|-u|0:0|-p|80:80|image:tag@sha256:0a|sort_by_key::kernel",
    };
    for (size_t i = 0; i < WM_COUNT_OF(lines); i++) {
        assert_masks(mask_arguments, lines[i]);
        char *line = wm_strdup(lines[i]);
        for (char *bound = line; (bound = strchr(bound, '|'));)
            *bound = ' ';
        assert_masks(wm_mask_secrets, line);
        free(line);
    }
}

static void an_argument_is_masked_to_its_end(void **state)
{
    (void)state;
    assert_masks(mask_arguments, "app|--password|<a b'c\"d>|KEY=<'a' b>|--token=<a;b c>|--key||x");
}

static void quotes_and_messages_keep_their_form(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "sudo app '--token=<a b>' --password '<it'\\''s a b>' x",
        "app KEY=<a\\ b'c d'> \"--key\" \"<a b>\" x",
        "cannot run HF_TOKEN=<a>: it is not on the program's PATH",
        "cannot read secret.db: it is empty",
        "app \"{\\\"token\\\":\\\"<a b>\\\"}\" --password '<never closed>",
    };
    for (size_t i = 0; i < WM_COUNT_OF(texts); i++)
        assert_masks(wm_mask_secrets, texts[i]);
}

static void no_surrounding_text_lets_a_secret_through(void **state)
{
    (void)state;
    static const char *const pieces[] = {"--",    "token", "=", ":",    "'", "\"", "\\",
                                         " ",     "|",     "@", "://",  "a", "1",  "-p",
                                         "login", "?",     "{", "\xff", "-u"};
    unsigned seed = 5;
    for (int i = 0; i < 5000; i++) {
        char noise[128] = "", *end = noise;
        for (int count = rand_r(&seed) % 12; count > 0; count--)
            end = stpcpy(end, pieces[(size_t)rand_r(&seed) % WM_COUNT_OF(pieces)]);
        free(wm_mask_secrets(noise));
        char *line = wm_format("%s|x|--password|LEAK LEAK|%s", noise, noise);
        char *masked = mask_arguments(line);
        assert_lacks(masked, "LEAK");
        free(masked);
        free(line);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(secrets_are_masked_in_lines_and_in_arguments),
        cmocka_unit_test(an_argument_is_masked_to_its_end),
        cmocka_unit_test(quotes_and_messages_keep_their_form),
        cmocka_unit_test(no_surrounding_text_lets_a_secret_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
