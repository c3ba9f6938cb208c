# The dashboard and the commands, for docker-compose.yml.
FROM python:3.12-slim
COPY . /source
RUN pip install --no-cache-dir /source && useradd --create-home flocklens && install -d -o flocklens /project
USER flocklens
ENV FLOCKLENS_PROJECT=/project
CMD ["dashboard", "--in-container"]
