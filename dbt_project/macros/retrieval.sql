{# semantic, lexical, or NULL for a word that says neither. A hybrid ranking is semantic. #}
{% macro ranking(mode) -%}
    case
        when {{ has_word(mode, 'fall ?back|degraded|(no|non|without) ?(semantic|vectors?|embeddings?)') }}
            then 'lexical'
        when {{ has_word(mode, 'semantic|vectors?|hybrid|dense|embeddings?|neural|ann|knn') }}
            then 'semantic'
        when {{ has_word(mode, 'lexical|keywords?|bm25|fts[345]?|(full)?text|sparse|exact|grep') }}
            then 'lexical'
    end
{%- endmacro %}

{% macro has_word(text, words) -%}
    regexp_matches(regexp_replace(lower({{ text }}), '[^a-z0-9]+', ' ', 'g'), '\b({{ words }})\b')
{%- endmacro %}
