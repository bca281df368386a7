FROM python:3.11-slim

ENV AIRFLOW_HOME=/var/lib/airflow \
    AIRFLOW__CORE__DAGS_FOLDER=/opt/airflow/dags \
    AIRFLOW__CORE__PLUGINS_FOLDER=/opt/airflow/plugins

COPY . /tmp/memcensus
# The folders are open to any user id, since compose runs as the one that may read the sources.
RUN pip install --no-cache-dir --constraint /tmp/memcensus/constraints.txt "/tmp/memcensus[celery,s3]" \
    && install -d -m 1777 /var/lib/airflow /var/lib/memcensus \
    && memcensus airflow install --dags /opt/airflow/dags --plugins /opt/airflow/plugins \
    && install -m 755 /tmp/memcensus/deploy/start /usr/local/bin/start \
    && rm -r /tmp/memcensus

USER 50000
ENV HOME=/var/lib/airflow USER=airflow
WORKDIR /var/lib/airflow
ENTRYPOINT ["start"]
