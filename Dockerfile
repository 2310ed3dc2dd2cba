FROM python:3.11-slim

# "cnn" adds torch, and about 5 GB.
ARG EXTRAS=""
COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir "/source${EXTRAS:+[$EXTRAS]}" \
    && rm -r /source \
    && useradd --create-home upline \
    && install -d -o upline -g upline -m 700 /case

USER upline
WORKDIR /home/upline
CMD ["upline", "worker"]
