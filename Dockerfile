# The dashboard and the commands, for docker-compose.yml.
# Not the slim image: on ARM, as under Docker on a Mac, openTSNE has no wheel and needs a compiler.
FROM python:3.12
COPY . /source
RUN pip install --no-cache-dir /source && useradd --create-home flocklens && install -d -o flocklens /project /work /work/results
USER flocklens
ENV FLOCKLENS_PROJECT=/project FLOCKLENS_CACHE=/work/cache HF_HOME=/work/cache/huggingface
WORKDIR /work/results
CMD ["dashboard", "--in-container"]
