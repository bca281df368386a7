{# One shared reason for all store and index evidence, so that a report shows it only once. #}
{% macro no_store() -%}
    'No source is a folder of Markdown records, such as '
    || {{ kinds_to_add('is_record_store', 'DIR') }} || '.'
{%- endmacro %}

{# One value from the JSON that a source keeps beside an item. #}
{% macro attribute(key, type='varchar') -%}
    {% if type == 'varchar' -%}
        json_extract_string(attributes, '{{ key }}')
    {%- else -%}
        cast(json_extract(attributes, '{{ key }}') as {{ type }})
    {%- endif %}
{%- endmacro %}

{#
    Unicode case folding, which DuckDB lacks: lower() keeps ß, where folding gives ss. The source
    archives a record's names in this form. These ranges hold every letter on which the two differ.
#}
{% macro caseless(text) -%}
    {%- set folded = {'İ': 'İ'.casefold()} -%}
    {%- for first, last in [
        (0xB5, 0x587), (0x13A0, 0x13FD), (0x1C80, 0x1C88), (0x1E96, 0x1FFC), (0xAB70, 0xABBF),
        (0xFB00, 0xFB17)
    ] -%}
        {%- for code in range(first, last + 1) -%}
            {%- set letter = '%c' % code -%}
            {%- if letter.casefold() != letter.lower() -%}
                {%- do folded.update({letter: letter.casefold()}) -%}
            {%- endif -%}
        {%- endfor -%}
    {%- endfor -%}
    case
        when strlen({{ text }}) = length({{ text }}) then lower({{ text }})
        else nfc_normalize(array_to_string(list_transform(
            string_split(nfc_normalize({{ text }}), ''),
            lambda letter: coalesce(map {{ folded }}[letter], lower(letter))
        ), ''))
    end
{%- endmacro %}

{# [[Old-Note]] and (old-note.md) are one target. A forgotten one is [forgotten A B C], where A
   hashes its spelling, B hashes its link_key, and C is its name_key. #}
{% macro link_key(target) -%}
    regexp_replace({{ caseless(target) }}, '^\./|\.(md|markdown)$|^\[forgotten \w+', '', 'g')
{%- endmacro %}

{# A path's stem, in the form in which a record's names are archived. #}
{% macro name_key(target) -%}
    coalesce(
        {{ forgotten_hash(target) }}, md5(trim(regexp_replace({{ link_key(target) }}, '^.*/', '')))
    )
{%- endmacro %}
